package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/typed"
	"github.com/fpbtree/fpbtree/spill"
)

const (
	firstBatch    = 16
	maxBatch      = 256
	maxBatchBytes = 8 << 10

	// Keys that are handed out share chunks, which grow from the first size to the last.
	firstChunkBytes = 256
	lastChunkBytes  = 4 << 10
)

// batchMemory is what a Reader needs beyond the leaves. It is pooled by schema.
type batchMemory struct {
	// keys and values are arrays of capacity, of which used are not zero.
	keys, values   *byte
	used, capacity int
	// encoded is the batch's slotted keys, back to back, and ends their ends after a 0.
	encoded []byte
	ends    []int
	// chunk has bytes that were handed out, and never change, and room for more.
	chunk   []byte
	fromKey []byte // backs Reader.from
	advice  tree.RecordAdvice
}

func (r *Reader) borrowMemory() *batchMemory {
	if r.memory == nil {
		r.takeMemory()
	}
	return r.memory
}

func (r *Reader) takeMemory() {
	if r.memory, _ = r.schema.batches.Get().(*batchMemory); r.memory == nil {
		r.memory = new(batchMemory)
	}
}

func (r *Reader) releaseMemory() {
	r.scan.Release()
	r.memory.advice = tree.RecordAdvice{}
	if r.memory.clear(r.schema); cap(r.memory.encoded) <= maxPooledBytes {
		r.schema.batches.Put(r.memory)
	}
}

// clear zeroes the batch, so that a key or value that the map loses can be collected.
func (m *batchMemory) clear(s *Schema) {
	if m.used > 0 && s.keys.HasPointers {
		s.keys.Clear(m.keys, m.used)
	}
	if m.used > 0 && s.values.HasPointers {
		s.values.Clear(m.values, m.used)
	}
	m.used = 0
}

func (m *batchMemory) encodedKey(i int) []byte { return m.encoded[m.ends[i]:m.ends[i+1]] }

// makeRoom starts another chunk unless this one has that many bytes left.
func (m *batchMemory) makeRoom(bytes int) {
	if cap(m.chunk)-len(m.chunk) < bytes {
		m.chunk = make([]byte, 0, max(bytes, min(max(2*cap(m.chunk), firstChunkBytes), lastChunkBytes)))
	}
}

// keep returns a copy of a key's bytes that is the caller's for ever.
func (m *batchMemory) keep(encoded []byte) []byte {
	m.makeRoom(max(len(encoded), 1)) // so that an empty key is not nil
	start := len(m.chunk)
	m.chunk = append(m.chunk, encoded...)
	return m.chunk[start:]
}

// keepKey is keep of key i of a slice, with one copy less.
func (m *batchMemory) keepKey(s *tree.Slice, i int) []byte {
	const usualKeyBytes = 128
	m.makeRoom(usualKeyBytes)
	free := m.chunk[len(m.chunk):]
	key := s.AppendKey(free, i)
	if cap(key) == cap(free) { // or else it is too long, and has memory of its own
		m.chunk = m.chunk[:len(m.chunk)+len(key)]
	}
	return key
}

// copyBatch is Fill in an operation.
func (r *Reader) copyBatch(e *Engine, last *byte, err *error) (more bool) {
	op := operation{name: r.Scan.Name}
	defer e.end(&op, err)
	if !r.noteLastKey(last) { // or a loop that writes could go round for ever
		spill.Corrupt("keys out of order")
	}
	scanning := r.scanning
	r.scanning = false // until all has gone well
	e.read(&op)
	r.resume(e, scanning)
	r.scan.Resume()
	m, most := r.borrowMemory(), min(r.batchSize, r.batchLimit())
	if m.clear(r.schema); most > m.capacity {
		m.capacity = most
		m.keys, m.values = r.schema.keys.Allocate(most), r.schema.values.Allocate(most)
	}
	m.encoded, m.ends = m.encoded[:0], append(m.ends[:0], 0)
	// A batch is one slice, unless pending writes have cut the leaf into several.
	_, end := r.Bounds.ends(r.Scan.Direction)
	for more := true; more && m.used < most && r.tree.Next(&r.scan, end, most-m.used, &r.slice); more = r.scan.Merges() {
		r.copySlice(&op)
	}
	if m.used == 0 {
		return false
	}
	r.keys, r.values, r.batchSize = m.keys, m.values, min(4*r.batchSize, maxBatch)
	return r.filled(m.used, Forward)
}

// copySlice adds the entries of the reader's slice to the batch, in the order of the scan.
func (r *Reader) copySlice(op *operation) {
	if r.scan.Verifies {
		r.slice.VerifyRecords()
	}
	m := r.memory
	at := m.used
	m.used += r.slice.Len()
	r.copyValues(op, at)
	r.copyKeys(at)
}

// batchLimit keeps batches small, and codecs from running ahead of the caller.
func (r *Reader) batchLimit() int {
	s := r.schema
	if r.Scan.Keys && s.keys.form == codecKey || r.Scan.Values && s.values.kind == tree.Encoded {
		return 1
	}
	return maxBatchBytes/(s.keys.Size+s.values.Size+1) + 1
}

// sliceIndex returns the index in the slice of its i-th entry in the order of the scan.
func (r *Reader) sliceIndex(i int) int {
	if r.Scan.Direction == Forward {
		return i
	}
	return r.slice.Len() - 1 - i
}

// copyArray copies the slice's part of an array in a leaf, in the order of the scan.
func (r *Reader) copyArray(t *typed.Type, dst, src *byte) {
	if r.Scan.Direction == Forward {
		t.Move(dst, src, r.slice.Len())
		return
	}
	for i, last := 0, r.slice.Len()-1; i <= last; i++ {
		t.Copy(t.At(dst, i), t.At(src, last-i))
	}
}

func (r *Reader) copyValues(op *operation, at int) {
	switch m, values := r.memory, &r.schema.values; {
	case !r.Scan.Values:
	case values.kind == tree.Inline:
		r.copyArray(&values.Type, values.At(m.values, at), r.slice.Entry(0).Payload)
	default:
		if op.trapping && values.kind == tree.Encoded {
			r.slice.AdviseRecords(&m.advice, r.Scan.Direction)
		}
		for i := range r.slice.Len() {
			values.load(op, &r.tree.Tree, r.slice.Entry(r.sliceIndex(i)), values.At(m.values, at+i))
		}
	}
}

func (r *Reader) copyKeys(at int) {
	switch m, keys := r.memory, &r.schema.keys; {
	case keys.liesInLeaf():
		r.copyArray(&keys.Type, keys.At(m.keys, at), r.slice.FixedKeys(keys.Size))
		r.Flip = keys.flip
	case !keys.isSlotted():
		for i := range r.slice.Len() {
			keys.loadFixed(&r.slice, r.sliceIndex(i), keys.At(m.keys, at+i))
		}
	default:
		lent, first, lends := r.slice.Lends()
		for i := range r.slice.Len() {
			m.encoded = r.slice.AppendKey(m.encoded, r.sliceIndex(i))
			m.ends = append(m.ends, len(m.encoded))
			if lends {
				r.decodeSlotted(lent.At(first+r.sliceIndex(i)), true, keys.At(m.keys, at+i))
			} else {
				r.decodeSlotted(m.encodedKey(at+i), false, keys.At(m.keys, at+i))
			}
		}
	}
}
