package node

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/simd"
)

// A headed leaf holds its keys as Go values, each in its entry's payload, and is
// searched by heads, as a slotted node is:
//
//	| heads[capacity] | entries[capacity] | prefix | trailer |
//
// Where more than 7 bytes follow the prefix, the last byte of a head is 8 or more: a
// hash of the key, which picks it out from those whose heads tie. So tied heads are
// in no order among themselves, and only their keys can say where a new one belongs.
//
// The prefix need not be all that the keys share. Changing it means reading every key,
// so it grows only when that is likely to pay.

const (
	// prefixRoom is the longest prefix that a leaf stores. A longer one is read from its first key.
	prefixRoom = 32
	// prefixSlack is how far a prefix is cut below what the keys share, so that
	// the next key at the leaf's end seldom cuts it again.
	prefixSlack = 2
	// ShortKeyBytes is the length of the longest key that is encoded on the stack.
	ShortKeyBytes = 96
)

// EntryKey says where the key of a headed leaf's entry lies, and what its bytes are.
type EntryKey struct {
	Offset int
	// ArrayBytes is the length of a key that is an array of bytes, and else 0.
	ArrayBytes int
	// Encoder is nil for strings and for arrays of bytes, which are their own encoding.
	Encoder Encoder
}

// Encoder turns keys into bytes that sort as they do.
type Encoder interface {
	// Append appends the encoding of the key at k to dst, and keeps neither.
	Append(dst []byte, k *byte) []byte
	// Compare orders two keys as their encodings would, and keeps neither.
	Compare(a, b *byte) int
}

// Sought is a key's bytes and, unless it is nil, the Go value that an Encoder made them from.
type Sought struct {
	Bytes []byte
	Value *byte
}

// entryKey returns the bytes of the key in a slot. They are a view of the key, or else appended to scratch.
func (l *Layout) entryKey(scratch []byte, n Node, slot int) []byte {
	return l.shape.EntryKey.bytes(scratch, l.FixedPayload(n, slot))
}

func (e *EntryKey) bytes(scratch []byte, entry *byte) []byte {
	switch k := mem.Add(entry, e.Offset); {
	case e.Encoder != nil:
		return e.Encoder.Append(mem.LendBytes(scratch), k)
	case e.ArrayBytes > 0:
		return view(unsafe.Pointer(k), e.ArrayBytes)
	default:
		return mem.StringBytes(*mem.Cast[string](k))
	}
}

var longKeys = sync.Pool{New: func() any { return new([]byte) }}

// compareKey is Compare of the key in a slot with key.
func (l *Layout) compareKey(n Node, slot int, key []byte, skip int) (order, shared int) {
	switch {
	case l.shape.EntryKey.Encoder == nil:
		return Compare(l.entryKey(nil, n, slot), key, skip)
	case len(key) <= ShortKeyBytes: // and so, most likely, are its neighbours
		var scratch [ShortKeyBytes + 16]byte
		return Compare(l.entryKey(scratch[:0], n, slot), key, skip)
	}
	scratch := longKeys.Get().(*[]byte)
	*scratch = l.entryKey((*scratch)[:0], n, slot)
	order, shared = Compare(*scratch, key, skip)
	longKeys.Put(scratch)
	return order, shared
}

// compareSought orders the key in a slot against another, with which it shares skip bytes.
func (l *Layout) compareSought(n Node, slot int, key Sought, skip int) (order, shared int) {
	if key.Value != nil {
		return l.shape.EntryKey.Encoder.Compare(l.KeyAt(n, slot), mem.Lend(key.Value)), skip
	}
	return l.compareKey(n, slot, key.Bytes, skip)
}

// holdsKey reports whether the key in a slot is key.
func (l *Layout) holdsKey(n Node, slot int, key Sought) bool {
	if l.shape.EntryKey.Encoder == nil {
		return string(l.entryKey(nil, n, slot)) == string(key.Bytes)
	}
	order, _ := l.compareSought(n, slot, key, 0)
	return order == 0
}

// hasPrefix reports whether key begins with the leaf's prefix.
func (l *Layout) hasPrefix(n Node, prefixLen int, key []byte) bool {
	switch {
	case len(key) < prefixLen:
		return false
	case prefixLen <= prefixRoom:
		prefix := unsafe.Add(n.p, l.size-trailerBytes-prefixLen)
		if prefixLen <= 8 && len(key) >= 8 { // one comparison, in place of a call; the trailer follows the prefix
			return (read64(prefix, 0)^read64(unsafe.Pointer(&key[0]), 0))<<(64-8*uint(prefixLen)) == 0
		}
		return string(key[:prefixLen]) == string(view(prefix, prefixLen))
	case l.shape.EntryKey.Encoder == nil:
		return string(key[:prefixLen]) == string(l.entryKey(nil, n, 0)[:prefixLen])
	}
	_, shared := l.compareKey(n, 0, key, 0)
	return shared >= prefixLen
}

// hashedHead returns the head of a key in a headed leaf.
func hashedHead(key []byte, prefixLen int) int64 {
	head, hasTail := headWithTail(key, prefixLen)
	if !hasTail {
		return headOf(key, prefixLen)
	}
	return head | tailHash(key, prefixLen)
}

// tailHash reads where keys whose heads tie most often differ: just after the heads, and at their ends.
func tailHash(key []byte, prefixLen int) int64 {
	p, last := unsafe.Pointer(unsafe.SliceData(key)), len(key)-8
	return int64((read64(p, min(prefixLen+headKeyBytes, last))*tagMixer + read64(p, last)) * tagMixer >> 56)
}

// isWhole reports whether a head has all of its key that follows the prefix.
func isWhole(head int64) bool { return uint8(head) < moreFollow }

// ties reports whether two heads leave the order of their keys open.
func ties(a, b int64) bool { return (a^b)>>8 == 0 && !isWhole(a) && !isWhole(b) }

func (n Node) head(slot int) int64 { return *(*int64)(unsafe.Add(n.p, slot*headBytes)) }

func (n Node) setHead(slot int, head int64) { *(*int64)(unsafe.Add(n.p, slot*headBytes)) = head }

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
	if end == count && l.trailer(n).streak.step(count) == 1 { // the last insert was at the end too
		if order, _ := l.compareSought(n, count-1, key, prefixLen); order < 0 {
			return count, false
		}
	}
	return l.searchKeys(n, slot, end, key, prefixLen+headKeyBytes, nil)
}

// InsertHead is Insert into a headed leaf with room, given what SettleHead was. It returns nil
// if the key ties with a neighbour, and the leaf's prefix could then be longer.
func (l *Layout) InsertHead(n Node, slot int, head int64, key []byte) *byte {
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

// wantsLongerPrefix reports whether a head for a slot ties with a neighbour, while all the heads begin alike.
func (n Node) wantsLongerPrefix(count, slot int, head int64) bool {
	const spareBits = 8 * (prefixSlack + 1)
	return uint64((n.head(0)^head)|(n.head(count-1)^head))>>(64-spareBits) == 0 &&
		(slot > 0 && ties(n.head(slot-1), head) || slot < count && ties(n.head(slot), head)) &&
		min(headLen(n.head(0)), headLen(n.head(count-1))) > prefixSlack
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

// AppendHeaded adds an entry after the count that a headed leaf has, if key belongs there and the
// prefix suits it. It returns the entry to fill, or nil. The leaf must have room.
func (l *Layout) AppendHeaded(n Node, count int, key Sought) *byte {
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
	if bits.LeadingZeros64(uint64(first^last)) >= 8 && !(isWhole(first) && isWhole(last)) {
		l.lengthenPrefix(n)
	}
}

// HeadsAreRight reports whether a headed leaf's prefix and heads are those of its keys.
func (l *Layout) HeadsAreRight(n Node) bool {
	prefixLen := int(l.trailer(n).prefixBytes)
	for slot := range l.Len(n) {
		key := l.entryKey(nil, n, slot)
		if !l.hasPrefix(n, prefixLen, key) || n.head(slot) != hashedHead(key, prefixLen) {
			return false
		}
	}
	return true
}
