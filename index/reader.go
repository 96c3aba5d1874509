package index

import (
	"bytes"
	"math"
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

// reader is the engine of iterators and cursors. It takes entries from the tree
// a batch at a time, and holds no lock while the caller uses them. A batch is
// good while the tree's version stays the same; after a write, the reader seeks
// again from the last key that it gave.
type reader[K, V any] struct {
	span      Span[K, V]
	name      string
	parts     parts
	direction tree.Direction

	// The batch, in ascending order. Each key is yet to be flipped.
	keys    []K
	values  []V
	flip    int64
	inPlace bool   // keys and values are views of a leaf, and not copies
	encoded []byte // slotted keys, back to back
	ends    []int
	next    int // the index of the next entry to give, unless it is outside the batch
	last    K   // the key given before it, if hasGiven

	hasGiven bool

	tree    *tree.Tree
	version uint64
	scan    tree.Scan
	// scanning means that scan stands just past the batch.
	scanning bool
	size     int // of the next batch that is copied

	// from is where to seek: just past the last key given, once fromKey is set.
	from    tree.Gap
	fromKey bool
	bytes   []byte // behind from
}

// start begins a walk at a gap.
func (r *reader[K, V]) start(from *tree.Gap, d tree.Direction) {
	r.from, r.fromKey, r.direction = *from, false, d
	r.scanning, r.size = false, firstBatch
	r.dropBatch()
}

// gave notes the last key given, and the index of the entry that follows it.
func (r *reader[K, V]) gave(last K, next int) { r.last, r.next, r.hasGiven = last, next, true }

func (r *reader[K, V]) usedUp() bool { return uint(r.next) >= uint(len(r.keys)) }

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
	if r.hasGiven {
		var key node.Key
		if coder := &r.span.m.schema.keys; coder.kind == node.Slotted {
			key.Bytes = r.encodedKey(r.encoded, r.next-int(r.direction))
		} else {
			key.Word = coder.word(r.last)
		}
		progress = !r.fromKey || tree.CompareKeys(key, r.from.Key) == int(r.direction)
		r.scanning = r.scanning && r.usedUp()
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
	if r.inPlace {
		r.keys, r.values, r.flip, r.inPlace = nil, nil, 0, false
	}
	r.keys, r.values, r.hasGiven = r.keys[:0], r.values[:0], false
}

func (r *reader[K, V]) encodedKey(all []byte, i int) []byte { return all[r.ends[i]:r.ends[i+1]] }

// readsInPlace reports whether a leaf's arrays can serve as a batch: nothing
// can fail, and only a write of the caller's own can change or move them.
func (m *Map[K, V]) readsInPlace() bool { return m.readsDirectly() && m.schema.keys.onlyFlips() }

// fill reads the next batch, and reports whether there is one.
func (r *reader[K, V]) fill(err *error) bool {
	if m := r.span.m; m.readsInPlace() {
		r.noteLastKey()
		r.resume(&m.core.Tree, r.scanning)
		_, end := r.span.ends(r.direction)
		s := r.tree.Next(&r.scan, end, math.MaxInt16)
		if s.Len() == 0 {
			return false
		}
		r.keys, r.values = tree.Words[K](&s), raw.Slice[V](s.Entry(0).Payload, s.Len())
		r.flip, r.inPlace, r.scanning = m.schema.keys.flip, true, true
	} else if !r.copyBatch(err) {
		return false
	}
	if r.next = 0; r.direction == tree.Backward {
		r.next = len(r.keys) - 1
	}
	return true
}

// resume makes the scan stand past the last key given.
func (r *reader[K, V]) resume(t *tree.Tree, scanning bool) {
	if !scanning || r.tree != t || r.stale() {
		if r.fromKey {
			r.size = 1 // the next write may come as soon as the last did
		}
		r.tree, r.version = t, t.Version()
		t.Start(&r.scan, &r.from, r.direction)
	}
}

func (r *reader[K, V]) copyBatch(err *error) (more bool) {
	op := operation{name: r.name}
	defer r.span.m.end(&op, err)
	if !r.noteLastKey() { // or a loop that writes could go round for ever
		spill.Corrupt("keys out of order")
	}
	scanning := r.scanning
	r.scanning = false // until all has gone well
	m := r.span.m.read(&op)
	r.resume(&m.core.Tree, scanning)
	_, end := r.span.ends(r.direction)
	s := r.tree.Next(&r.scan, end, min(r.size, m.schema.batchLimit(r.parts)))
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
