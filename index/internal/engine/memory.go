package engine

import "github.com/fpbtree/fpbtree/index/internal/tree"

// batchMemory is what a Reader needs beyond the leaves. It is pooled by schema.
type batchMemory struct {
	// keys, values and encodings are arrays of one capacity. The batch is those
	// entries, used of them, that start at from; the others are zero.
	keys, values         *byte
	encodings            []string // of slotted keys
	from, used, capacity int
	// chunk has bytes that were handed out, and never change, and room for more.
	chunk   []byte
	scratch []byte // backs the encodings that are not handed out
	fromKey []byte // backs Reader.from
	advice  tree.RecordAdvice
}

func (r *Reader) borrowMemory() *batchMemory {
	if r.memory == nil {
		if r.memory, _ = r.schema.batches.Get().(*batchMemory); r.memory == nil {
			r.memory = new(batchMemory)
		}
	}
	return r.memory
}

// emptyMemory returns the reader's memory, with no batch and room for that many entries.
func (r *Reader) emptyMemory(entries int) *batchMemory {
	m, s := r.borrowMemory(), r.schema
	if m.clear(s); entries > m.capacity {
		m.capacity, m.keys, m.values = entries, s.keys.Allocate(entries), s.values.Allocate(entries)
		if s.keys.isSlotted() {
			m.encodings = make([]string, entries)
		}
	}
	m.scratch = m.scratch[:0]
	return m
}

func (r *Reader) releaseMemory() {
	r.scan.Release()
	m := r.memory
	m.advice = tree.RecordAdvice{}
	if m.clear(r.schema); cap(m.scratch)+cap(m.chunk) <= maxPooledBytes {
		r.schema.batches.Put(m)
	}
}

// add makes room for count more entries, after or before the others, and returns the index of the first.
func (m *batchMemory) add(count int, d Direction) int {
	if m.used += count; d == Forward {
		return m.used - count
	}
	m.from = m.capacity - m.used
	return m.from
}

// clear zeroes the batch, so that a key or value that the map loses can be collected.
func (m *batchMemory) clear(s *Schema) {
	if m.used == 0 {
		return
	}
	if s.keys.HasPointers && s.keys.form != stringKey { // strings keep only bytes alive
		s.keys.Clear(s.keys.At(m.keys, m.from), m.used)
	}
	if s.values.HasPointers {
		s.values.Clear(s.values.At(m.values, m.from), m.used)
	}
	m.from, m.used = 0, 0
}

// keep returns a copy of a key's bytes that is the caller's for ever.
func (m *batchMemory) keep(encoded string) []byte {
	m.chunk = tree.WithRoom(m.chunk, max(len(encoded), 1)) // so that an empty key is not nil
	start := len(m.chunk)
	m.chunk = append(m.chunk, encoded...)
	return m.chunk[start:]
}
