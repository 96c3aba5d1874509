package node

import (
	"bytes"
	"math/bits"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/simd"
)

// SearchHeaded returns the number of keys less than key in a headed leaf of count
// keys, at least one, and whether the next one equals it.
func (l *Layout) SearchHeaded(n Node, count int, key Sought) (slot int, equal bool) {
	prefixLen := int(l.trailer(n).prefixBytes)
	if !l.hasPrefix(n, prefixLen, key.Bytes) {
		if order, _ := l.compareSought(n, 0, key, 0); order > 0 {
			return 0, false
		}
		return count, false
	}
	head := headOf(key.Bytes, prefixLen)
	return l.SettleHead(n, count, simd.Below64((*int64)(n.p), count, head, nil, 0), head, key)
}

// SettleHead is SearchHeaded of a key that has the prefix, given its head, with no hash, and how many heads are less.
func (l *Layout) SettleHead(n Node, count, slot int, head int64, key Sought) (int, bool) {
	switch {
	case slot == count || (n.head(slot)^head)>>8 != 0:
		return slot, false
	case isWhole(head):
		return slot, n.head(slot) == head
	}
	prefixLen := int(l.trailer(n).prefixBytes)
	end, hashed, tried := slot, head|tailHash(key.Bytes, prefixLen), false
	for ; end < count && (n.head(end)^head)>>8 == 0; end++ {
		if n.head(end) == hashed && !tried {
			if l.holdsKey(n, end, key) {
				return end, true
			}
			tried = true // if the hash fails once, it may fail for them all
		}
	}
	if end == count && l.trailer(n).streak.last == uint8(count-1) { // the last insert was at the end too
		if order, _ := l.compareSought(n, count-1, key, prefixLen); order < 0 {
			return count, false
		}
	}
	if l.shape.EntryKey.isString() {
		return l.searchStrings(n, slot, end, key.Bytes, prefixLen+headKeyBytes)
	}
	return l.searchKeys(n, slot, end, key, prefixLen+headKeyBytes, nil)
}

// searchStrings is searchKeys among strings that go on past their shared bytes. The next 8 bytes mostly
// settle it, so those are compared with no call.
func (l *Layout) searchStrings(n Node, lo, hi int, key []byte, shared int) (slot int, equal bool) {
	sought := nextWord(key, shared)
	for lo < hi {
		mid := int(uint(lo+hi) / 2)
		stored := mem.StringBytes(*mem.Cast[string](l.KeyAt(n, mid)))
		word := nextWord(stored, shared)
		less := word < sought
		if word == sought {
			order := bytes.Compare(stored[shared:], key[shared:])
			if order == 0 {
				return mid, true
			}
			less = order < 0
		}
		if less {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, false
}

// nextWord returns the 8 bytes of a key from an index on, padded with zeros, as a number. The key has at least 8.
func nextWord(key []byte, from int) uint64 {
	at := min(from, len(key)-8)
	return bits.ReverseBytes64(read64(unsafe.Pointer(unsafe.SliceData(key)), at)) << (8 * uint(from-at) & 63)
}

// searchKeys is a binary search of the keys [lo, hi), whose first shared bytes are key's.
// Unless NoPrefixSkip is set, it skips what both of its bounds share with key.
func (l *Layout) searchKeys(n Node, lo, hi int, key Sought, shared int, tally *Tally) (slot int, equal bool) {
	for sharedLo, sharedHi := shared, shared; lo < hi; {
		mid, skip := int(uint(lo+hi)/2), min(sharedLo, sharedHi)
		if l.shape.NoPrefixSkip {
			skip = 0
		}
		order, same := l.compareSought(n, mid, key, skip)
		tally.compared(1, same-skip+1)
		switch {
		case order < 0:
			lo, sharedLo = mid+1, same
		case order > 0:
			hi, sharedHi = mid, same
		default:
			return mid, true
		}
	}
	return lo, false
}

// ProbeHeaded is SearchHeaded, but with a tally or NoPrefixSkip it compares one key at a
// time. The first shared bytes of every key in the leaf are known to be key's.
func (l *Layout) ProbeHeaded(n Node, count int, key []byte, shared int, tally *Tally) (slot int, equal bool) {
	if tally == nil && !l.shape.NoPrefixSkip {
		return l.SearchHeaded(n, count, Sought{Bytes: key})
	}
	return l.searchKeys(n, 0, count, Sought{Bytes: key}, shared, tally)
}

// FollowsHeaded reports whether key comes after the last of a headed leaf's count keys.
func (l *Layout) FollowsHeaded(n Node, count int, key []byte) bool {
	order, _ := l.compareKey(n, count-1, key, 0)
	return order < 0
}
