package index

import (
	"bytes"
	"slices"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

const (
	firstBatch    = 16
	maxBatch      = 256
	maxBatchBytes = 8 << 10
)

// parts says what of each entry a reader decodes.
type parts uint8

const (
	withKeys parts = 1 << iota
	withValues
)

// reader is the engine of iterators and cursors. It copies entries out of the
// tree a batch at a time, so that no lock is held while the caller uses them. A
// batch is good while the tree's version stays the same; after a write, the
// reader seeks again from the last key that it gave.
type reader[K, V any] struct {
	span      Span[K, V]
	name      string
	parts     parts
	direction tree.Direction

	// The batch, in the order of the walk. given entries of it have been used.
	keys    []K
	values  []V
	given   int
	encoded []byte // slotted keys, back to back and ascending
	ends    []int

	tree    *tree.Tree
	version uint64
	scan    tree.Scan
	// scanning means that scan stands just past the batch.
	scanning bool
	size     int // of the next batch

	// from is where to seek: just past the last key given, once fromKey is set.
	from    tree.Gap
	fromKey bool
	bytes   []byte // behind from
}

// start begins a walk at a gap.
func (r *reader[K, V]) start(from tree.Gap, d tree.Direction) {
	r.from, r.fromKey, r.direction = from, false, d
	r.scanning, r.size = false, firstBatch
	r.dropBatch()
}

// turn reverses the walk at the last key given.
func (r *reader[K, V]) turn() {
	r.noteLastKey()
	r.direction = -r.direction
	if r.fromKey {
		r.from.After = r.direction == tree.Forward
	}
	r.scanning, r.size = false, 1
}

// stale reports whether the map has changed since the batch was read.
func (r *reader[K, V]) stale() bool { return r.tree.Version() != r.version }

// noteLastKey moves from past what has been given, and drops the batch. It
// reports whether that was progress, as it is unless the file has been altered.
func (r *reader[K, V]) noteLastKey() (progress bool) {
	progress = true
	if r.given > 0 {
		var key node.Key
		if coder := &r.span.m.schema.keys; coder.kind == node.Slotted {
			last := r.given - 1
			if r.direction == tree.Backward {
				last = len(r.keys) - r.given
			}
			key.Bytes = r.encodedKey(r.encoded, last)
		} else {
			key.Word = coder.word(r.keys[r.given-1])
		}
		progress = !r.fromKey || tree.CompareKeys(key, r.from.Key) == int(r.direction)
		r.scanning = r.scanning && r.given == len(r.keys)
		r.bytes = append(r.bytes[:0], key.Bytes...)
		r.from = tree.Gap{Key: node.Key{Word: key.Word, Bytes: r.bytes}, After: r.direction == tree.Forward, Set: true}
		r.fromKey = true
	}
	r.dropBatch()
	return progress
}

func (r *reader[K, V]) dropBatch() {
	if len(r.values) > 0 && r.span.m.schema.values.kind != tree.Inline {
		clear(r.values) // a removed value must be collectable
	}
	r.keys, r.values, r.given = r.keys[:0], r.values[:0], 0
}

func (r *reader[K, V]) encodedKey(all []byte, i int) []byte { return all[r.ends[i]:r.ends[i+1]] }

// fill reads the next batch, and reports whether there is one.
func (r *reader[K, V]) fill(err *error) (more bool) {
	op := operation{name: r.name}
	defer r.span.m.end(&op, err)
	if !r.noteLastKey() { // or a loop that writes could go round for ever
		spill.Corrupt("keys out of order")
	}
	scanning := r.scanning
	r.scanning = false // until all has gone well
	m := r.span.m.read(&op)
	t := &m.core.Tree
	if !scanning || r.tree != t || r.stale() {
		if r.fromKey {
			r.size = 1 // the next write may come as soon as the last did
		}
		r.tree, r.version = t, t.Version()
		t.Start(&r.scan, &r.from, r.direction)
	}
	_, end := r.span.ends(r.direction)
	s := t.Next(&r.scan, end, min(r.size, m.schema.batchLimit(r.parts)))
	if s.Len() == 0 {
		return false
	}
	r.decode(&op, m, &s)
	r.scanning, r.size = true, min(4*r.size, maxBatch)
	return true
}

// batchLimit keeps batches small, and codecs from running ahead of the caller.
func (s *schema[K, V]) batchLimit(p parts) int {
	if p&withKeys != 0 && s.keys.form == codecKey || p&withValues != 0 && s.values.kind == tree.Encoded {
		return 1
	}
	return maxBatchBytes/(raw.Size[K]()+raw.Size[V]()+1) + 1
}

func (r *reader[K, V]) decode(op *operation, m *Map[K, V], s *tree.Slice) {
	n, coder := s.Len(), &m.schema.keys
	keys := slices.Grow(r.keys[:0], n)[:n]
	r.values = slices.Grow(r.values[:0], n)[:n]
	if r.parts&withValues != 0 {
		m.schema.values.loadAll(op, r.tree, r.values, s)
	}
	if coder.kind == node.Slotted {
		r.decodeSlotted(coder, keys, s)
	} else {
		coder.decodeWords(keys, s)
	}
	if r.direction == tree.Backward {
		slices.Reverse(keys)
		slices.Reverse(r.values)
	}
	r.keys = keys
}

func (r *reader[K, V]) decodeSlotted(coder *keyCoder[K], keys []K, s *tree.Slice) {
	r.encoded, r.ends = s.AppendKeys(r.encoded[:0], append(r.ends[:0], 0))
	if r.parts&withKeys == 0 {
		return
	}
	owned := r.encoded
	if coder.form != arrayKey { // which is copied anyway
		owned = bytes.Clone(owned) // one allocation for the batch
	}
	for i := range keys {
		keys[i] = coder.decode(r.encodedKey(owned, i))
	}
}
