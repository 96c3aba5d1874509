// Package node is the byte layout of one B+-tree node, with search and edits
// inside it. It knows nothing of trees or files. It is a building block of
// package index, which is what programs should use.
//
// A node holds sorted keys, each with a fixed-width payload. An inner node has
// one payload more than keys: payload i covers the keys above key i-1, up to
// and including key i. There are two layouts. Words, which are integers, compared
// keys, which are Go values that the caller orders, and the heads of a headed leaf
// (see headed.go) have a fixed width:
//
//	| keys[capacity] | payloads[capacity] | trailer |
//
// Slotted keys are byte strings, each cut into the node's prefix, a head and
// a tail:
//
//	| heads[n] | payloads[n] | slots[n] | free | tails, in any order | prefix | trailer |
//
// A head is the 7 bytes after the prefix and then their number (8: more
// follow), as one integer in the keys' order. With the prefix "/usr/", the key
// "/usr/share/man" has the head "share/m"+8 and the tail "an". A slot says where
// the tail ends, and has a tag: the key's length and a few bits of its hash.
// A new tail goes below the others, and a removed one stays until its room is needed.
// Values that vary in length lie among the tails: see cell.go.
//
// A slotted key is long if it exceeds Shape.InlineBytes; the node then holds its
// first bytes and a reference to the rest. A node's load is the bytes that its
// entries take, out of the Layout's Room.
package node

import (
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Kind is the form of a node's keys.
type Kind uint8

// The kinds of keys.
const (
	Word32 Kind = iota
	Word64
	Slotted
	// Compared keys are Go values of the type Shape.ComparedKeys.
	Compared
	// Headed keys are Go values within a leaf's payloads, in the order of their bytes.
	Headed
)

// Key is a key of any Kind. Word32 and Word64 keys use Word, and Slotted and
// Headed keys use Bytes, but see WithRoom. For a Compared key, Bytes is the memory of the Go value.
type Key struct {
	Word  int64
	Bytes []byte
}

// RefBytes is the size of the reference that follows the inline part of a
// slotted key that is too long for a node. Its meaning is the caller's.
const RefBytes = 16

// MaxStoredBytes bounds a slotted key as it is stored, so that a search can copy one to the stack.
const MaxStoredBytes = 384

// Payload is the first byte of what a node stores with a key: in a leaf a value, or
// whatever stands for one, and in an inner node a Child. It is used only by address.
type Payload byte

// Value returns the value in a leaf's payload that begins with one.
func (p *Payload) Value() *mem.Value { return (*mem.Value)(p) }

// Node is a view of one node's bytes. Its Layout gives them meaning.
type Node struct{ p unsafe.Pointer }

// At returns the node that starts offset bytes into a group.
func At(group *byte, offset int) Node { return Node{unsafe.Add(unsafe.Pointer(group), offset)} }

func (n Node) at(offset int) *byte { return (*byte)(unsafe.Add(n.p, offset)) }

func (n Node) bytes(offset, length int) []byte { return view(unsafe.Add(n.p, offset), length) }

// view is unsafe.Slice with fewer checks, which would take longer than a short copy.
func view(p unsafe.Pointer, length int) []byte { return (*[1 << 30]byte)(p)[:length:length] }

func (n Node) move(to, from, length int) { copy(n.bytes(to, length), n.bytes(from, length)) }

type trailer struct {
	count       uint16
	prefixBytes uint16
	liveBytes   uint16 // of the tails and values of the present keys
	usedBytes   uint16 // below the trailer: the prefix and all tails and values, removed ones too
	streak      streak
	checksum    [4]byte // see Shape.SealBytes
}

const (
	trailerBytes = int(unsafe.Sizeof(trailer{}))
	headBytes    = 8
	slotBytes    = int(unsafe.Sizeof(slotEntry{}))
)

// Layout reads and edits the nodes of one shape and size. It never changes.
type Layout struct {
	shape             Shape
	size              int // up to the end of the trailer
	stride            int // with the checksums that follow it
	extraPayloads     int // 1 in an inner node, and 0 in a leaf
	keyBytes          int // of a word, a head or a compared key
	entryBytes        int // of an entry, not counting its tail
	room              int // bytes for entries and the prefix
	capacity          int // not for slotted keys
	payloadsAt        int // not for slotted keys
	keysAt, keyStride int // the same
	// shiftsBelow is the number of keys below which shiftUp and shiftDown may be used.
	shiftsBelow int
	// lengthMask is the bits of a slot's tag that hold the key's length.
	lengthMask uint16

	// The bytes that a search prefetches: all of the node, or the payloads of a window.
	nodeFetch, windowFetch int
}

// NewLayout returns the layout of nodes of size bytes, a multiple of 8.
func NewLayout(s Shape, size int) Layout {
	l := Layout{shape: s, size: size - s.sealOverhang(), stride: size, extraPayloads: s.extraPayloads(), keyBytes: s.keyBytes()}
	l.entryBytes = l.keyBytes + s.PayloadBytes
	if s.Kind == Slotted {
		l.entryBytes += slotBytes
		l.lengthMask = 1<<bits.Len(uint(s.InlineBytes+RefBytes)) - 1
		l.room = l.size - trailerBytes - l.extraPayloads*s.PayloadBytes
	} else {
		l.capacity = size / l.entryBytes
		for s.BytesFor(l.capacity) > size || s.KeyLimit > 0 && l.capacity > s.KeyLimit {
			l.capacity--
		}
		l.payloadsAt = align8(l.capacity * l.keyBytes)
		l.room, l.keyStride = l.capacity*l.entryBytes, l.keyBytes
		if s.Kind == Headed {
			l.keysAt, l.keyStride = l.payloadsAt+s.EntryKey.Offset, s.PayloadBytes
		}
		if hasAssembly && s.Kind != Compared && s.Payloads == nil && s.PayloadBytes == l.keyBytes {
			l.shiftsBelow = l.capacity - shiftBlockBytes/l.keyBytes
		}
	}
	if !s.NoPrefetch {
		l.nodeFetch = size
		if s.PayloadBytes > 0 {
			l.windowFetch = min(window*s.PayloadBytes+1, maxWindowFetch)
		}
	}
	return l
}

// Size returns the bytes in a node.
func (l *Layout) Size() int { return l.stride }

// Room returns the bytes that a node has for entries: the load of a full node.
func (l *Layout) Room() int { return l.room }

// MostKeys returns the greatest number of keys whose load can be within limit.
func (l *Layout) MostKeys(limit int) int { return limit / l.entryBytes }

// Load returns how much of its Room a node of count keys uses. It reads the
// node only if the keys are slotted.
func (l *Layout) Load(n Node, count int) int {
	load := count * l.entryBytes
	if l.shape.Kind == Slotted {
		t := l.trailer(n)
		load += int(t.liveBytes) + int(t.prefixBytes)
	}
	return load
}

func (l *Layout) trailer(n Node) *trailer { return (*trailer)(unsafe.Add(n.p, l.size-trailerBytes)) }

// Len returns the number of keys in n.
func (l *Layout) Len(n Node) int { return int(l.trailer(n).count) }

// Word returns the word, or the head, in a slot.
func (l *Layout) Word(n Node, slot int) int64 {
	if l.shape.Kind == Word32 {
		return int64(*(*int32)(unsafe.Add(n.p, slot*4)))
	}
	return *(*int64)(unsafe.Add(n.p, slot*8))
}

// Words returns the address of the keys of a node of words or compared keys.
func (l *Layout) Words(n Node) *byte { return n.at(0) }

// Payload returns the address of payload i. Payloads are contiguous, and the
// first is aligned to 8 bytes.
func (l *Layout) Payload(n Node, i int) *Payload {
	start := l.payloadsAt
	if l.shape.Kind == Slotted {
		start = l.Len(n) * headBytes
	}
	return (*Payload)(n.at(start + i*l.shape.PayloadBytes))
}

// Copy copies the node src over dst, which is empty.
func (l *Layout) Copy(dst, src Node) {
	rest := 0
	if l.shape.Kind == Compared || l.shape.Payloads != nil {
		rest = l.payloadsAt
		l.moveKeys(dst.at(0), src.at(0), l.Len(src))
	}
	if l.shape.Payloads != nil {
		rest += l.capacity * l.shape.PayloadBytes
		l.movePayloads(l.FixedPayload(dst, 0), l.FixedPayload(src, 0), l.Len(src))
	}
	copy(dst.bytes(rest, l.size-rest), src.bytes(rest, l.size-rest))
}

// HasPointers is that of the layout's Shape.
func (l *Layout) HasPointers() bool { return l.shape.HasPointers() }

// GoType returns a type of a node's size that has pointers where a node does.
func (l *Layout) GoType() reflect.Type {
	bytes := func(count int) reflect.Type { return reflect.ArrayOf(count, reflect.TypeFor[byte]()) }
	keys, payloads := bytes(0), bytes(1)
	if l.shape.Kind == Compared {
		keys = reflect.ArrayOf(l.capacity, l.shape.ComparedKeys.Reflect)
	}
	if l.shape.Payloads != nil {
		payloads = reflect.ArrayOf(l.capacity, l.shape.Payloads.Reflect)
	}
	return reflect.StructOf([]reflect.StructField{
		{Name: "Keys", Type: keys},
		{Name: "Gap", Type: bytes(l.payloadsAt - int(keys.Size()))},
		{Name: "Payloads", Type: payloads},
		{Name: "Rest", Type: bytes(l.size - l.payloadsAt - int(payloads.Size()))},
	})
}

// Key returns the key in a slot, as it is stored. Bytes that are no view of the node are appended to buffer.
func (l *Layout) Key(buffer []byte, n Node, slot int) Key {
	switch l.shape.Kind {
	case Slotted:
		return Key{Bytes: l.AppendKey(buffer, n, slot)}
	case Compared:
		return Key{Bytes: n.bytes(slot*l.keyBytes, l.keyBytes)}
	case Headed:
		return Key{Bytes: l.entryKey(buffer, n, slot)}
	default:
		return Key{Word: l.Word(n, slot)}
	}
}

// Kind returns the form of the keys.
func (l *Layout) Kind() Kind { return l.shape.Kind }

// KeyAt returns the address of a key that is not slotted. A headed one is its Go value.
func (l *Layout) KeyAt(n Node, slot int) *mem.Key {
	return (*mem.Key)(n.at(l.keysAt + slot*l.keyStride))
}

// KeyStride returns the distance between the addresses that KeyAt returns.
func (l *Layout) KeyStride() int { return l.keyStride }
