package node

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Run is a sorted sequence of keys and payloads outside any node. Nodes are
// split, merged and evened out by reading them into a Run and writing its
// pieces back. A slotted key is not cut into prefix, head and tail here.
type Run struct {
	layout   *Layout
	keys     []byte
	ranges   []keyRange // where each slotted key lies in keys
	payloads []byte
	// These are for a leaf of cells.
	values    []byte
	valueEnds []int
	ends      []int // scratch
	shared    []int // for Cut: how many bytes each key shares with the one before
}

type keyRange struct{ start, length int32 }

// Reset empties the run, to hold entries of nodes of layout l.
func (r *Run) Reset(l *Layout) {
	r.Release()
	// Memory of one type must not hold another.
	if r.layout == nil || r.layout.shape.ComparedKeys != l.shape.ComparedKeys {
		r.keys = nil
	}
	if r.layout == nil || r.layout.shape.Payloads != l.shape.Payloads {
		r.payloads = nil
	}
	r.layout = l
}

// Release empties the run, so that it keeps no key or value alive.
func (r *Run) Release() {
	if r.layout == nil {
		return
	}
	if typed := r.layout.shape.ComparedKeys; typed != nil {
		typed.Clear(unsafe.SliceData(r.keys), len(r.keys)/typed.Size)
	}
	if typed := r.layout.shape.Payloads; typed != nil {
		typed.Clear(unsafe.SliceData(r.payloads), len(r.payloads)/typed.Size)
	}
	r.keys, r.ranges, r.payloads = r.keys[:0], r.ranges[:0], r.payloads[:0]
	r.values, r.valueEnds = r.values[:0], r.valueEnds[:0]
}

// extend lengthens an array of values of a type, or of bytes if that is nil, by length bytes.
func extend(array []byte, typed *mem.Type, length int) (extended []byte, added *byte) {
	used := len(array)
	if typed == nil {
		array = slices.Grow(array, length+1) // so that even no bytes have an address
	} else if used+length >= cap(array) {
		values := 2*(used+length)/typed.Size + 1
		grown := unsafe.Slice(typed.Allocate(values), values*typed.Size)
		typed.Move(&grown[0], unsafe.SliceData(array), used/typed.Size)
		array = grown
	}
	return array[:used+length], &array[:used+1][used]
}

// Len returns the number of keys.
func (r *Run) Len() int {
	switch r.layout.shape.Kind {
	case Word32:
		return len(r.keys) / 4
	case Word64:
		return len(r.keys) / 8
	case Compared:
		return len(r.keys) / r.layout.keyBytes
	case Headed:
		return len(r.payloads) / r.layout.shape.PayloadBytes
	default:
		return len(r.ranges)
	}
}

// Key returns key i, which is valid until the run changes.
func (r *Run) Key(i int) Key {
	switch r.layout.shape.Kind {
	case Word32:
		return Key{Word: int64(int32(binary.NativeEndian.Uint32(r.keys[i*4:])))}
	case Word64:
		return Key{Word: int64(binary.NativeEndian.Uint64(r.keys[i*8:]))}
	case Compared:
		return Key{Bytes: r.keys[i*r.layout.keyBytes:][:r.layout.keyBytes]}
	case Headed:
		return Key{Bytes: r.layout.shape.EntryKey.bytes(nil, (*Payload)(&r.Payload(i)[0]))}
	default:
		return Key{Bytes: r.bytes(i)}
	}
}

func (r *Run) bytes(i int) []byte {
	at := r.ranges[i]
	return view(unsafe.Add(unsafe.Pointer(unsafe.SliceData(r.keys)), at.start), int(at.length))
}

// Payload returns payload i, to read or write until the run changes.
func (r *Run) Payload(i int) []byte {
	width := r.layout.shape.PayloadBytes
	return r.payloads[i*width : (i+1)*width]
}

// AddKey appends a key that is not Headed.
func (r *Run) AddKey(key Key) {
	switch r.layout.shape.Kind {
	case Word32:
		r.keys = binary.NativeEndian.AppendUint32(r.keys, uint32(key.Word))
	case Word64:
		r.keys = binary.NativeEndian.AppendUint64(r.keys, uint64(key.Word))
	case Compared:
		r.addCompared(&key.Bytes[0], 1)
	default:
		r.ranges = append(r.ranges, keyRange{int32(len(r.keys)), int32(len(key.Bytes))})
		r.keys = append(slices.Grow(r.keys, len(key.Bytes)+1), key.Bytes...) // an empty key too lies within keys
	}
}

// addCompared appends compared keys.
func (r *Run) addCompared(keys *byte, count int) {
	var added *byte
	r.keys, added = extend(r.keys, r.layout.shape.ComparedKeys, count*r.layout.keyBytes)
	r.layout.moveKeys(added, keys, count)
}

// AddPayload appends a payload for the caller to fill.
func (r *Run) AddPayload() {
	r.payloads, _ = extend(r.payloads, r.layout.shape.Payloads, r.layout.shape.PayloadBytes)
}

// AddEntry appends a leaf's key that is not Headed, with a payload and any Room for the caller to fill.
func (r *Run) AddEntry(key Key) {
	r.AddKey(key)
	r.AddPayload()
	if r.layout.hasCells() {
		clear(r.Payload(r.Len() - 1))
		r.values = append(r.values, make([]byte, key.Room())...)
		r.addValue(nil)
	}
}

// AddKeys appends n's keys [from, to).
func (r *Run) AddKeys(n Node, from, to int) {
	switch l := r.layout; l.shape.Kind {
	case Slotted:
		r.addSlotted(n, from, to)
	case Compared:
		r.addCompared(n.at(from*l.keyBytes), to-from)
	case Headed: // whose keys come with their payloads
	default:
		r.keys = append(r.keys, n.bytes(from*l.keyBytes, (to-from)*l.keyBytes)...)
	}
}

func (r *Run) addSlotted(n Node, from, to int) {
	start := len(r.keys)
	r.keys, r.ends = r.layout.AppendKeys(r.keys, r.ends[:0], n, from, to)
	for _, end := range r.ends {
		r.ranges, start = append(r.ranges, keyRange{int32(start), int32(end - start)}), end
	}
}

// AddPayloads appends n's payloads [from, to).
func (r *Run) AddPayloads(n Node, from, to int) {
	var added *byte
	l := r.layout
	r.payloads, added = extend(r.payloads, l.shape.Payloads, (to-from)*l.shape.PayloadBytes)
	l.movePayloads((*Payload)(added), l.Payload(n, from), to-from)
	for slot := from; slot < to && l.hasCells(); slot++ {
		r.addValue(l.Value(n, l.Payload(n, slot)))
	}
}

func (r *Run) addRun(other *Run) {
	for i := range other.Len() {
		r.AddKey(other.Key(i))
	}
	r.payloads = append(r.payloads, other.payloads...)
}

// sharedLen returns the prefix length for a node of the keys [from, to). It stops
// short of the inline limit, so that no head holds bytes of a reference.
func (r *Run) sharedLen(from, to int) int {
	_, shared := Compare(r.bytes(from), r.bytes(to-1), 0)
	return min(shared, r.layout.shape.InlineBytes-headBytes)
}

func (r *Run) storedBytes(from, to, prefixLen int) (total int) {
	skipped := prefixLen + headKeyBytes
	for _, at := range r.ranges[from:to] {
		total += max(int(at.length)-skipped, 0)
	}
	return total
}

// Load returns the load of a node of the keys [from, to).
func (r *Run) Load(from, to int) int {
	load := (to - from) * r.layout.entryBytes
	if r.layout.shape.Kind == Slotted && from < to {
		prefixLen := r.sharedLen(from, to)
		load += prefixLen + r.storedBytes(from, to, prefixLen) + r.valueBytes(from, to)
	}
	return load
}
