package engine

import (
	"github.com/fpbtree/fpbtree/internal/mem"
)

// batchMemory is what a Reader needs beyond the leaves. It is pooled by schema.
type batchMemory struct {
	// keys, values and encodings are arrays of one capacity. The batch is those
	// entries, used of them, that start at from; the others hold no pointers.
	keys                 *mem.Key
	values               *mem.Value
	encodings            []string // of encoded keys
	from, used, capacity int
	// chunk is empty. Its capacity is the room that follows bytes that were handed out.
	chunk      []byte
	chunkBytes int // the size of the last chunk
	// scratch backs the encodings that are not handed out, and scratchLeft is its free part.
	scratch, scratchLeft []byte
	ends                 []int
	fromKey              []byte // backs Reader.from
}

func (r *Reader) borrowMemory() *batchMemory {
	if r.memory == nil {
		r.memory, _ = r.schema.batches.Get().(*batchMemory)
		if r.memory == nil {
			r.memory = new(batchMemory)
		}
	}
	return r.memory
}

// emptyMemory returns the reader's memory, with no batch and room for that many entries.
func (r *Reader) emptyMemory(entries int) *batchMemory {
	m, s := r.borrowMemory(), r.schema
	m.clear(s)
	if entries > m.capacity {
		m.capacity, m.keys, m.values = entries, s.keys.Allocate(entries), s.values.Allocate(entries)
		if s.keys.isEncoded() {
			m.encodings = make([]string, entries)
		}
	}
	m.scratchLeft = m.scratch
	return m
}

func (r *Reader) releaseMemory() {
	r.scan.Release()
	m := r.memory
	m.clear(r.schema)
	if cap(m.chunk)+cap(m.fromKey) <= maxPooledBytes {
		r.schema.batches.Put(m)
	}
}

// add makes room for count more entries, after or before the others, and returns the index of the first.
func (m *batchMemory) add(count int, d Direction) int {
	m.used += count
	if d == Forward {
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
	if s.keys.HasPointers {
		s.keys.Clear(s.keys.At(m.keys, m.from), m.used)
	}
	if s.keys.holding == asString {
		clear(m.encodings[m.from:][:m.used])
	}
	if s.values.HasPointers {
		s.values.Clear(s.values.At(m.values, m.from), m.used)
	}
	m.from, m.used = 0, 0
}

// makeRoom starts another chunk unless this one has that many bytes left. Chunks
// stay small, since any key that the caller keeps keeps its whole chunk alive.
func (m *batchMemory) makeRoom(bytes int) {
	const firstChunkBytes, lastChunkBytes = 256, 8 << 10
	if cap(m.chunk) < bytes {
		m.chunkBytes = min(max(2*m.chunkBytes, firstChunkBytes), lastChunkBytes)
		m.chunk = make([]byte, 0, max(bytes, m.chunkBytes))
	}
}

// keepAll makes copies of keys' bytes that are the caller's for ever.
func (m *batchMemory) keepAll(encodings []string, copies [][]byte) {
	total := 0
	for _, encoded := range encodings {
		total += len(encoded)
	}
	m.makeRoom(total + 1) // so that an empty key is not nil
	free := m.chunk[:cap(m.chunk)]
	for i, encoded := range encodings {
		length := copy(free, encoded)
		copies[i], free = free[:length:length], free[length:]
	}
	m.chunk = free[:0]
}
