package node

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// Run is a sorted sequence of keys and payloads outside any node. Nodes are
// split, merged and evened out by reading them into a Run and writing its
// pieces back. A slotted key is not cut into prefix, head and tail here.
type Run struct {
	layout   *Layout
	keys     []byte
	ranges   []keyRange // where each slotted key lies in keys
	payloads []byte
	ends     []int // scratch
	shared   []int // for Cut: how many bytes each key shares with the one before
}

type keyRange struct{ start, length int32 }

// Reset empties the run, to hold entries of nodes of layout l.
func (r *Run) Reset(l *Layout) {
	if r.layout != nil && r.layout.shape.Kind == Held { // r.keys is typed memory: clear it, and reuse it only for that type
		held := r.layout.shape.HeldKeys
		if held.Clear(unsafe.SliceData(r.keys), r.Len()); held != l.shape.HeldKeys {
			r.keys = nil
		}
	} else if l.shape.Kind == Held {
		r.keys = nil
	}
	*r = Run{l, r.keys[:0], r.ranges[:0], r.payloads[:0], r.ends, r.shared[:0]}
}

// Len returns the number of keys.
func (r *Run) Len() int {
	switch r.layout.shape.Kind {
	case Word32:
		return len(r.keys) / 4
	case Word64:
		return len(r.keys) / 8
	case Held:
		return len(r.keys) / r.layout.keyBytes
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
	case Held:
		return Key{Bytes: r.keys[i*r.layout.keyBytes:][:r.layout.keyBytes]}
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

// AddKey appends a key.
func (r *Run) AddKey(key Key) {
	switch r.layout.shape.Kind {
	case Word32:
		r.keys = binary.NativeEndian.AppendUint32(r.keys, uint32(key.Word))
	case Word64:
		r.keys = binary.NativeEndian.AppendUint64(r.keys, uint64(key.Word))
	case Held:
		r.addHeld(&key.Bytes[0], 1)
	default:
		r.ranges = append(r.ranges, keyRange{int32(len(r.keys)), int32(len(key.Bytes))})
		r.keys = append(slices.Grow(r.keys, len(key.Bytes)+1), key.Bytes...) // an empty key too lies within keys
	}
}

// addHeld appends held keys, in memory of their own type.
func (r *Run) addHeld(keys *byte, count int) {
	held, length := r.layout.shape.HeldKeys, len(r.keys)
	if needed := r.Len() + count; needed*held.Size > cap(r.keys) {
		grown := unsafe.Slice(held.Allocate(2*needed), 2*needed*held.Size)
		held.Move(&grown[0], unsafe.SliceData(r.keys), r.Len())
		r.keys = grown[:length]
	}
	if r.keys = r.keys[:length+count*held.Size]; count > 0 {
		held.Move(&r.keys[length], keys, count)
	}
}

// AddPayload appends a payload for the caller to fill.
func (r *Run) AddPayload() {
	width := r.layout.shape.PayloadBytes
	r.payloads = slices.Grow(r.payloads, width)[:len(r.payloads)+width]
}

// AddKeys appends n's keys [from, to).
func (r *Run) AddKeys(n Node, from, to int) {
	switch l := r.layout; l.shape.Kind {
	case Slotted:
		r.addSlotted(n, from, to)
	case Held:
		r.addHeld(n.at(from*l.keyBytes), to-from)
	default:
		r.keys = append(r.keys, n.bytes(from*l.keyBytes, (to-from)*l.keyBytes)...)
	}
}

func (r *Run) addSlotted(n Node, from, to int) {
	l, s := r.layout, r.layout.slotted(n)
	first := len(r.ranges)
	r.ranges = slices.Grow(r.ranges, to-from)[:first+to-from]
	ranges := r.ranges[first:]
	if l.shape.WholeKeys && len(ranges) > 2 { // one copy of all the node's keys is quicker than one for each
		used := int(l.trailer(n).usedBytes)
		r.keys = append(r.keys, s.bytes(s.top-used, used+1)...)
		top := len(r.keys) - 1
		for i := range ranges {
			entry := s.slot(from + i)
			ranges[i] = keyRange{int32(top - entry.depth() - l.keyLen(entry)), int32(l.keyLen(entry))}
		}
		return
	}
	start := len(r.keys)
	r.keys, r.ends = l.AppendKeys(r.keys, r.ends[:0], n, from, to)
	for i, end := range r.ends {
		ranges[i], start = keyRange{int32(start), int32(end - start)}, end
	}
}

// AddPayloads appends n's payloads [from, to).
func (r *Run) AddPayloads(n Node, from, to int) {
	l := r.layout
	r.payloads = append(r.payloads, unsafe.Slice(l.Payload(n, from), (to-from)*l.shape.PayloadBytes)...)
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

// prefixLen is as much of sharedLen as counts towards a node's load.
func (r *Run) prefixLen(from, to int) int {
	if r.layout.shape.WholeKeys {
		return 0
	}
	return r.sharedLen(from, to)
}

func (r *Run) storedBytes(from, to, prefixLen int) (total int) {
	skipped := prefixLen + headKeyBytes
	if r.layout.shape.WholeKeys {
		skipped = 0
	}
	for _, at := range r.ranges[from:to] {
		total += max(int(at.length)-skipped, 0)
	}
	return total
}

// Load returns the load of a node of the keys [from, to).
func (r *Run) Load(from, to int) int {
	load := (to - from) * r.layout.entryBytes
	if r.layout.shape.Kind == Slotted && from < to {
		prefixLen := r.prefixLen(from, to)
		load += prefixLen + r.storedBytes(from, to, prefixLen)
	}
	return load
}

// Cut divides a run of leaf entries into at most the given number of nearly even
// pieces that each fit a node. load estimates the whole run's load. Cut appends
// the end of each piece to ends, or returns nil if the run does not fit.
func (r *Run) Cut(ends []int, pieces, load int) []int {
	l, count := r.layout, r.Len()
	if l.shape.Kind != Slotted {
		if count > pieces*l.capacity {
			return nil
		}
		pieces = min(pieces, count)
		for i := 1; i <= pieces; i++ {
			ends = append(ends, i*count/pieces)
		}
		return ends
	}
	r.shared = r.shared[:0]
	for i := 0; i < count && !l.shape.WholeKeys; i++ {
		r.shared = append(r.shared, r.sharedLen(max(i-1, 0), i+1))
	}
	// A piece's load depends on its prefix, so raise a limit until all fits.
	limit := load/pieces + load/max(count, 1)/2
	for step := l.room/32 + 1; ; limit, step = limit+step, step*3/2+1 {
		limit = min(limit, l.room)
		cut, from := ends, 0
		for ; from < count && len(cut)-len(ends) < pieces; cut = append(cut, from) {
			from = r.longestPiece(from, limit)
		}
		if from == count {
			return cut
		}
		if limit == l.room {
			return nil
		}
	}
}

// longestPiece returns the end of the longest piece from key from whose load
// is within limit. It takes at least one key.
func (r *Run) longestPiece(from, limit int) int {
	prefixLen, load := r.prefixLen(from, from+1), r.Load(from, from+1)
	for to := from + 1; to < len(r.ranges); to++ {
		if prefixLen == 0 || r.shared[to] >= prefixLen {
			load += r.layout.entryBytes + r.layout.storedLen(int(r.ranges[to].length), prefixLen)
		} else {
			prefixLen = r.shared[to]
			load = (to+1-from)*r.layout.entryBytes + prefixLen + r.storedBytes(from, to+1, prefixLen)
		}
		if load > limit {
			return to
		}
	}
	return len(r.ranges)
}
