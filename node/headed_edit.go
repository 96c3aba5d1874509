package node

import (
	"math/bits"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// InsertHead is Insert into a headed leaf with room, given what SettleHead was. It returns nil
// if the key ties with a neighbour, and the leaf's prefix could then be longer.
func (l *Layout) InsertHead(n Node, slot int, head int64, key []byte) *Payload {
	t := l.trailer(n)
	count := int(t.count)
	if !isWhole(head) {
		if n.wantsLongerPrefix(count, slot, head) {
			return nil
		}
		head |= tailHash(key, int(t.prefixBytes))
	}
	t.count++
	t.streak.note(slot)
	entry := l.FixedPayload(n, slot)
	if moved := count - slot; moved > 0 {
		n.move((slot+1)*headBytes, slot*headBytes, moved*headBytes)
		l.movePayloads(mem.Add(entry, l.shape.PayloadBytes), entry, moved)
	}
	n.setHead(slot, head)
	return entry
}

// AppendHeaded adds an entry after the count that a headed leaf has, if key belongs there and the
// prefix suits it. It returns the entry to fill, or nil. The leaf must have room.
func (l *Layout) AppendHeaded(n Node, count int, key Sought) *Payload {
	t := l.trailer(n)
	prefixLen := int(t.prefixBytes)
	if !l.hasPrefix(n, prefixLen, key.Bytes) {
		return nil
	}
	head, last := hashedHead(key.Bytes, prefixLen), n.head(count-1)
	if ties(head, last) {
		if order, _ := l.compareSought(n, count-1, key, prefixLen); order >= 0 || n.wantsLongerPrefix(count, count, head) {
			return nil
		}
	} else if head <= last {
		return nil
	}
	n.setHead(count, head)
	t.count++
	return l.FixedPayload(n, count)
}

// headFor returns the head of a key that is about to go in a slot, after giving the
// leaf a prefix that suits it.
func (l *Layout) headFor(n Node, slot int, key []byte) int64 {
	count, prefixLen := l.Len(n), int(l.trailer(n).prefixBytes)
	// A key between two others has their prefix.
	if count == 0 || (slot == 0 || slot == count) && !l.hasPrefix(n, prefixLen, key) {
		shared := l.sharedWithAll(n, key)
		if whole := len(key) - headKeyBytes; whole <= shared { // so that heads settle everything
			return l.setPrefix(n, key, max(whole, 0))
		}
		return l.setPrefix(n, key, max(shared-prefixSlack, 0))
	}
	head := hashedHead(key, prefixLen)
	if n.wantsLongerPrefix(count, slot, head) {
		return l.setPrefix(n, key, l.sharedWithAll(n, key))
	}
	return head
}

// wantsLongerPrefix reports whether a head for a slot ties with a neighbour, while all the heads begin alike.
func (n Node) wantsLongerPrefix(count, slot int, head int64) bool {
	const spareBits = 8 * (prefixSlack + 1)
	return uint64((n.head(0)^head)|(n.head(count-1)^head))>>(64-spareBits) == 0 &&
		(slot > 0 && ties(n.head(slot-1), head) || slot < count && ties(n.head(slot), head)) &&
		min(headLen(n.head(0)), headLen(n.head(count-1))) > prefixSlack
}

// sharedWithAll returns how many leading bytes key shares with all of the leaf's keys.
func (l *Layout) sharedWithAll(n Node, key []byte) int {
	if l.Len(n) == 0 {
		return len(key)
	}
	_, first := l.compareKey(n, 0, key, 0)
	_, last := l.compareKey(n, l.Len(n)-1, key, 0)
	return min(first, last)
}

// setPrefix makes the first bytes of key the leaf's prefix, and returns key's head.
func (l *Layout) setPrefix(n Node, key []byte, prefixLen int) int64 {
	l.trailer(n).prefixBytes = uint16(prefixLen)
	if prefixLen <= prefixRoom {
		copy(n.bytes(l.size-trailerBytes-prefixLen, prefixLen), key)
	}
	var short [ShortKeyBytes]byte
	scratch := short[:0]
	for slot := range l.Len(n) {
		scratch = l.entryKey(scratch[:0], n, slot)
		n.setHead(slot, hashedHead(scratch, prefixLen))
	}
	return hashedHead(key, prefixLen)
}

// lengthenPrefix gives a leaf that has a key the longest prefix that it can have.
func (l *Layout) lengthenPrefix(n Node) {
	var scratch [ShortKeyBytes]byte
	first := l.entryKey(scratch[:0], n, 0)
	l.setPrefix(n, first, l.sharedWithAll(n, first))
}

// reviewPrefix follows a split, after which a leaf's keys may share more.
func (l *Layout) reviewPrefix(n Node) {
	count := l.Len(n)
	if count < 2 {
		return
	}
	first, last := n.head(0), n.head(count-1)
	if bits.LeadingZeros64(uint64(first^last)) >= 8 && (!isWhole(first) || !isWhole(last)) {
		l.lengthenPrefix(n)
	}
}
