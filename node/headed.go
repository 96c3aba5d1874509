package node

import (
	"sync"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/mem"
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

func (e *EntryKey) isString() bool { return e.Encoder == nil && e.ArrayBytes == 0 }

// Encoder turns keys into bytes that sort as they do.
type Encoder interface {
	// Append appends the encoding of the key at k to dst, and keeps neither.
	Append(dst []byte, k *byte) []byte
	// Compare orders two keys as their encodings would, and keeps neither.
	Compare(a, b *byte) int
}

// Sought is a key's bytes and, unless it is nil, the Go value that an Encoder made them from.
type Sought struct {
	Bytes    []byte
	Original *mem.Key
}

// entryKey returns the bytes of the key in a slot. They are a view of the key, or else appended to scratch.
func (l *Layout) entryKey(scratch []byte, n Node, slot int) []byte {
	return l.shape.EntryKey.bytes(scratch, l.FixedPayload(n, slot))
}

func (e *EntryKey) bytes(scratch []byte, entry *Payload) []byte {
	switch k := mem.Add((*byte)(entry), e.Offset); {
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
	if key.Original != nil {
		return l.shape.EntryKey.Encoder.Compare((*byte)(l.KeyAt(n, slot)), mem.Lend((*byte)(key.Original))), skip
	}
	return l.compareKey(n, slot, key.Bytes, skip)
}

// holdsKey reports whether the key in a slot is key.
func (l *Layout) holdsKey(n Node, slot int, key Sought) bool {
	if l.shape.EntryKey.isString() {
		return *mem.Cast[string](l.KeyAt(n, slot)) == string(key.Bytes)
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
