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

	// maxGhosts keeps their tables in the processor's cache. A larger cache follows only a sample of its keys.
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

	// They are apart, or the many rejections would overwrite the few evictions.
	rejected, evicted ghosts
	sampleMask        keyHash // a key is followed if these bits of its hash are clear
	reach             uint32  // how many losses ago still counts as just lost
	evictions         uint32
}

// ghosts is a table with a power of two of slots, in which a new ghost overwrites an old one.
type ghosts []ghost

type ghost struct {
	tag    uint32
	lostAt uint32 // the count of offers if it was rejected, and of evictions if not
}

func (t ghosts) slot(hash keyHash) (g *ghost, tag uint32) {
	tag = uint32(hash >> 32)
	return &t[tag&uint32(len(t)-1)], tag
}

func (t ghosts) add(hash keyHash, now uint32) {
	g, tag := t.slot(hash)
	*g = ghost{tag, now}
}

// take removes the ghost of a key, and reports whether it was lost within reach of now.
func (t ghosts) take(hash keyHash, now, reach uint32) bool {
	g, tag := t.slot(hash)
	if g.tag != tag {
		return false
	}
	g.tag = ^tag
	return now-g.lostAt < reach
}

// resize forgets the ghosts, and makes room for those of a cache of so many entries.
func (b *balance) resize(entries int64) {
	const minReach = 4
	b.reach = uint32(max(entries/ghostShare, minReach))
	wanted := 1 << bits.Len32(2*b.reach)
	slots := min(wanted, maxGhosts)
	b.rejected, b.evicted = make(ghosts, slots), make(ghosts, slots)
	b.sampleMask = keyHash(wanted/slots - 1)
}

func (b *balance) follows(hash keyHash) bool { return hash&b.sampleMask == 0 }

// noteLoss records an entry that ristretto rejected or evicted.
func (b *balance) noteLoss(hash keyHash, v verdict, offered offerNumber) {
	table, now := b.rejected, uint32(offered)
	if v == evicted {
		b.evictions++
		table, now = b.evicted, b.evictions
	}
	if b.follows(hash) {
		table.add(hash, now)
	}
}

// noteNewKey moves the border if the key was just lost. share is its part of MaxCost.
func (b *balance) noteNewKey(hash keyHash, share float64, offers offerNumber) {
	if !b.follows(hash) {
		return
	}
	step := share * float64(b.sampleMask+1)
	if b.rejected.take(hash, uint32(offers), b.reach) {
		b.windowShare = min(b.windowShare+step, maxWindowShare)
	}
	if b.evicted.take(hash, b.evictions, b.reach) {
		b.windowShare = max(b.windowShare-step, minWindowShare)
	}
}
