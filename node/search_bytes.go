package node

import (
	"math/bits"
	"unsafe"

	"github.com/fpbtree/fpbtree/simd"
)

// Match is where a slotted key belongs in a node.
type Match struct {
	// Slot is the number of keys less than the key, not counting Ties.
	Slot int
	// Ties is the number of long keys from Slot on whose inline bytes equal
	// the key's. Only the rest of their bytes can order them.
	Ties int
	// Shared is how many leading bytes the key is known to share with the
	// keys on both sides of Slot, and so with everything between them.
	Shared int
	// Equal reports whether the key in Slot is the key.
	Equal bool
}

// SearchBytes finds key in a slotted node. Its first shared bytes are known to
// equal those of every key in the node, and are not compared again. With a
// tally the search is scalar, and counts its work.
func (l *Layout) SearchBytes(n Node, h Hint, key []byte, shared int, tally *Tally) Match {
	if l.shape.NoPrefixSkip || tally != nil && !h.interpolates() {
		return l.searchScalar(n, key, shared, tally)
	}
	count, prefixLen := h.Len(), int(l.trailer(n).prefixBytes)
	if shared < prefixLen {
		order, same := Compare(key[:min(prefixLen, len(key))], n.bytes(l.size-trailerBytes-prefixLen, prefixLen), shared)
		tally.compared(0, same-shared+1)
		if order < 0 {
			return Match{Shared: shared}
		}
		if order > 0 {
			return Match{Slot: count, Shared: shared}
		}
	}
	head, hasTail := headWithTail(key, prefixLen)
	if !hasTail {
		head = headOf(key, prefixLen)
	}
	var slot int
	switch {
	case !h.interpolates():
		slot = simd.Below64((*int64)(n.p), count, head, nil, 0)
	case tally == nil:
		slot = l.SearchWord(n, h, head, l.headKnots(n, count))
	default:
		slot = l.ProbeWord(n, h, head, l.headKnots(n, count), tally)
	}

	switch {
	case slot == count:
		return Match{Slot: slot, Shared: shared}
	case n.head(slot) != head:
		if l.extraPayloads != 0 && slot > 0 {
			shared = max(shared, prefixLen+headsShare(n.head(slot-1), n.head(slot)))
		}
		return Match{Slot: slot, Shared: shared}
	case !hasTail:
		return Match{Slot: slot, Shared: shared, Equal: true}
	case tally != nil:
		return l.searchScalar(n, key, shared, tally)
	default:
		return l.searchTails(n, slot, key, shared)
	}
}

// searchTails finishes a search among the keys, from slot lo on, whose heads equal
// key's. In a leaf it first tries the one that has key's tag, and otherwise does a
// binary search, which skips the bytes that both of its bounds share with key.
//
// Most of the time of a string lookup goes here, so Compare is written out: with
// no call in the loop, its state stays in registers.
func (l *Layout) searchTails(n Node, lo int, key []byte, shared int) Match {
	s, count := l.slotted(n), l.Len(n)
	head, tag, hi := s.head(lo), l.tagOf(key), lo
	for ; hi < count && s.head(hi) == head; hi++ {
		if s.slot(hi).tag() == tag && l.extraPayloads == 0 {
			if len(key) <= l.shape.InlineBytes && string(l.tail(s, hi)) == string(key[s.prefixLen+headKeyBytes:]) {
				return Match{Slot: hi, Equal: true, Shared: shared}
			}
			hi += l.below(n, hi, count-hi, head+1)
			break
		}
	}
	sought, tailAt := unsafe.Pointer(unsafe.SliceData(key)), s.prefixLen+headKeyBytes
	sharedLo, sharedHi := shared, shared
	for lo < hi {
		mid := int(uint(lo+hi) / 2)
		entry := s.slot(mid)
		length := l.keyLen(entry)
		start := s.top - entry.depth() - length // of the whole key, if it were all there
		if length <= tailAt || length > l.shape.InlineBytes || start+tailAt < headBytes {
			return l.searchScalar(n, key, shared, nil)
		}
		both := min(length, len(key))
		order, same := length-len(key), both
		for i := max(min(sharedLo, sharedHi), tailAt); i < both; i += 8 {
			// The last word starts early, perhaps before the tail, and those bytes are shifted out.
			at := min(i, both-8)
			a, b := read64(s.p, start+at)>>(8*(i-at)&63), read64(sought, at)>>(8*(i-at)&63)
			if a != b {
				first := bits.TrailingZeros64(a^b) & 56
				same, order = i+first/8, int(uint8(a>>first))-int(uint8(b>>first))
				break
			}
		}
		switch {
		case order < 0:
			lo, sharedLo = mid+1, same
		case order > 0:
			hi, sharedHi = mid, same
		default:
			return Match{Slot: mid, Equal: true, Shared: shared}
		}
	}
	return Match{Slot: lo, Shared: min(sharedLo, sharedHi)}
}

// ties returns the range of long keys, within [lo, hi), whose inline bytes equal
// those of the one in slot.
func (l *Layout) ties(s slotted, lo, slot, hi int) (first, count int) {
	tail := l.tail(s, slot)
	inline := max(len(tail)-RefBytes, 0)
	tied := func(i int) bool {
		other := l.tail(s, i)
		return s.head(i) == s.head(slot) && len(other) == len(tail) && string(other[:inline]) == string(tail[:inline])
	}
	first, end := slot, slot+1
	for first > lo && tied(first-1) {
		first--
	}
	for end < hi && tied(end) {
		end++
	}
	return first, end - first
}

// searchScalar is a binary search over whole keys. Unless NoPrefixSkip is set,
// it skips what both of its bounds share with the key.
func (l *Layout) searchScalar(n Node, key []byte, shared int, tally *Tally) Match {
	s := l.slotted(n)
	inline := l.shape.InlineBytes
	var buffer [MaxStoredBytes]byte
	lo, hi, sharedLo, sharedHi := 0, l.Len(n), shared, shared
	for lo < hi {
		mid, skip := (lo+hi)/2, min(sharedLo, sharedHi)
		if l.shape.NoPrefixSkip {
			skip = 0
		}
		stored := l.AppendKey(buffer[:0], n, mid)
		long := len(stored) > inline
		order, same := Compare(stored[:min(len(stored), inline)], key, skip)
		tally.compared(1, max(same-skip, 0)+1)
		switch {
		case long && same == inline && len(key) > inline:
			first, count := l.ties(s, lo, mid, hi)
			return Match{Slot: first, Ties: count, Shared: shared}
		case order < 0:
			lo, sharedLo = mid+1, same
		case order > 0 || long:
			hi, sharedHi = mid, same
		default:
			return Match{Slot: mid, Equal: true, Shared: min(sharedLo, same)}
		}
	}
	return Match{Slot: lo, Shared: min(sharedLo, sharedHi)}
}

// Follows reports whether key has the prefix of the slotted node n, and comes
// after its last key. Neither of the two keys may be long.
func (l *Layout) Follows(n Node, key []byte) bool {
	s, count := l.slotted(n), l.Len(n)
	if !s.hasPrefix(key) {
		return false
	}
	rest := key[s.prefixLen:]
	if head, last := headOf(key, s.prefixLen), s.head(count-1); head != last || len(rest) <= headKeyBytes {
		return head > last
	}
	return string(rest[headKeyBytes:]) > string(l.tail(s, count-1))
}

// Ref returns the reference of a long slotted key, and nil for any other.
func (l *Layout) Ref(n Node, slot int) *[RefBytes]byte {
	s := l.slotted(n)
	tail := l.tail(s, slot)
	if len(tail) < RefBytes || s.prefixLen+headKeyBytes+len(tail) <= l.shape.InlineBytes {
		return nil
	}
	return (*[RefBytes]byte)(tail[len(tail)-RefBytes:])
}
