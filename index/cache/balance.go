package cache

import "math/bits"

const (
	// The window's share of MaxCost starts small, and stays within these limits.
	firstWindowShare = 0.02
	minWindowShare   = 0.005
	maxWindowShare   = 0.9

	// A key counts as just lost until 1/ghostShare as many entries as the cache
	// holds have left the same way.
	ghostShare = 4

	// maxGhosts keeps their table in the processor's cache. A larger cache follows only a sample of its keys.
	maxGhosts = 4096
)

// A balance decides how much of memory is the window's. It remembers the keys
// that were just lost, as ghosts. If one that ristretto rejected is stored again,
// a larger window would have kept it. If one that ristretto evicted is, a larger
// ristretto would have. Each moves the border by the entry's cost, so the border
// settles where more room is worth the same to both. ARC (Megiddo and Modha,
// FAST 2003) balances its two lists in this way.
type balance struct {
	windowShare float64

	ghosts     []ghost // a power of two of them; a new one overwrites an old one
	sampleMask keyHash // a key is followed if these bits of its hash are clear
	reach      offerNumber
	evictions  offerNumber
}

type ghost struct {
	tag     uint32
	lostAt  offerNumber // the count of offers if it was rejected, and of evictions if not
	verdict verdict
}

// resize forgets the ghosts, and makes room for those of a cache of so many entries.
func (b *balance) resize(entries int64) {
	const minReach = 4
	b.reach = offerNumber(max(entries/ghostShare, minReach))
	wanted := 1 << bits.Len(uint(4*b.reach))
	b.ghosts = make([]ghost, min(wanted, maxGhosts))
	b.sampleMask = keyHash(wanted/len(b.ghosts) - 1)
}

// place returns where the ghost of a key belongs, or nil if the key is not followed.
func (b *balance) place(hash keyHash) (g *ghost, tag uint32) {
	if hash&b.sampleMask != 0 {
		return nil, 0
	}
	tag = uint32(hash >> 32)
	return &b.ghosts[tag&uint32(len(b.ghosts)-1)], tag
}

// noteLoss records an entry that ristretto rejected or evicted.
func (b *balance) noteLoss(hash keyHash, v verdict, offered offerNumber) {
	lostAt := offered
	if v == evicted {
		b.evictions++
		lostAt = b.evictions
	}
	if g, tag := b.place(hash); g != nil {
		*g = ghost{tag, lostAt, v}
	}
}

// noteNewKey moves the border if the key was just lost. share is its part of MaxCost.
func (b *balance) noteNewKey(hash keyHash, share float64, offers offerNumber) {
	g, tag := b.place(hash)
	if g == nil || g.tag != tag {
		return
	}
	step := share * float64(b.sampleMask+1)
	switch {
	case g.verdict == rejected && offers-g.lostAt < b.reach:
		b.windowShare = min(b.windowShare+step, maxWindowShare)
	case g.verdict == evicted && b.evictions-g.lostAt < b.reach:
		b.windowShare = max(b.windowShare-step, minWindowShare)
	}
	*g = ghost{}
}
