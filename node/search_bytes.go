package node

import (
	"math/bits"
	"unsafe"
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
	s, count := l.slotted(n), h.Len()
	if shared < s.prefixLen {
		order, same := Compare(key[:min(s.prefixLen, len(key))], s.prefix(), shared)
		tally.compared(0, same-shared+1)
		if order < 0 {
			return Match{Shared: shared}
		}
		if order > 0 {
			return Match{Slot: count, Shared: shared}
		}
	}
	head := headOf(key, s.prefixLen)
	var k Knots
	if h.interpolates() {
		k = l.headKnots(n, count)
	}
	var slot int
	switch {
	case tally != nil:
		slot = l.ProbeWord(n, h, head, k, tally)
	case h.interpolates():
		slot = l.SearchWord(n, h, head, k)
	default:
		slot = l.below(n, 0, count, head)
	}

	m := Match{Slot: slot, Shared: shared}
	if slot < count && s.head(slot) == head {
		tailAt := s.prefixLen + headKeyBytes
		m.Equal = len(key) <= tailAt
		if !m.Equal {
			end := slot + 1
			if l.lead == 0 && tally == nil && len(key) <= l.shape.InlineBytes {
				if end, m.Equal = l.findByTag(s, slot, count, key); m.Equal {
					m.Slot = end
					return m
				}
			}
			for end < count && s.head(end) == head {
				end++
			}
			m = l.searchTails(s, slot, end, key[tailAt:], max(shared-tailAt, 0))
			if m.Ties > 0 || tally != nil {
				return l.searchScalar(n, key, shared, tally)
			}
			if m.Shared > 0 {
				shared = tailAt + m.Shared
			}
			m.Shared = shared
		}
	}
	if l.lead != 0 && m.Slot > 0 && m.Slot < count {
		m.Shared = max(m.Shared, s.prefixLen+headsShare(s.head(m.Slot-1), s.head(m.Slot)))
	}
	return m
}

// findByTag looks for key among those whose head is that of slot from, and
// compares only the first that has its tag. If that is not the key, it returns a
// slot up to which the heads are equal.
func (l *Layout) findByTag(s slotted, from, count int, key []byte) (slot int, found bool) {
	head, tag := s.head(from), l.tagOf(key)
	for slot = from; slot < count && s.head(slot) == head; slot++ {
		if s.slot(slot).tag() == tag {
			return slot, string(l.tail(s, slot)) == string(key[s.prefixLen+headKeyBytes:])
		}
	}
	return slot, false
}

// searchTails searches the slots [lo, hi), whose heads equal the key's, for its
// tail. What both bounds of the search share with that is skipped, at first
// shared bytes; Shared counts in the same way. It gives up, with Ties set, at a
// tail longer than inline.
//
// Most of the time of a string lookup goes here, so Compare is written out: with
// no call in the loop, its state stays in registers.
func (l *Layout) searchTails(s slotted, lo, hi int, tail []byte, shared int) Match {
	sharedLo, sharedHi := shared, shared
	for lo < hi {
		mid := int(uint(lo+hi) / 2)
		entry := s.slot(mid)
		length := l.keyLen(entry) - s.prefixLen - headKeyBytes
		start := s.top - entry.depth() - length
		if length <= 0 || l.keyLen(entry) > l.shape.InlineBytes || start < headBytes {
			return Match{Ties: 1}
		}
		stored := unsafe.Add(s.p, start)
		n := min(length, len(tail))
		order, same := length-len(tail), n
		for i := min(sharedLo, sharedHi); i < n; i += 8 {
			// The last word starts early, in the head or the tail before, and those bytes are shifted out.
			at := min(i, n-8)
			a, b := load64(stored, at), load64(unsafe.Pointer(unsafe.SliceData(tail)), at)
			if diff := (a ^ b) >> (8 * (i - at) & 63); diff != 0 {
				same = i + bits.TrailingZeros64(diff)/8
				order = int(*(*byte)(unsafe.Add(stored, same))) - int(tail[same])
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

// ties returns the run of long keys, within [lo, hi), whose inline bytes equal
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
	var buffer [256]byte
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
// after its last key. Neither may be long.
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
