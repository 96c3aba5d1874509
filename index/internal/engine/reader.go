package engine

import (
	"math"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/typed"
	"github.com/fpbtree/fpbtree/node"
)

// Scan says what a Reader is for.
type Scan struct {
	// Name is that of the method, for errors.
	Name      string
	Direction Direction
	// Keys and Values say which of them the caller uses.
	Keys, Values bool
}

// Reader is the body of iterators and cursors. It takes entries from the tree a
// batch at a time, and holds no lock while the caller uses them. A batch is good
// while the tree's version stays the same; after a write, the reader seeks again
// from the last key that was given.
//
// Where nothing can lock or fail, the batch is part of a leaf, in place, and keys
// are decoded as they are taken. Otherwise it is a copy: see batch.go.
//
// Set Bounds and Scan, and then call Fill.
type Reader struct {
	Bounds Bounds
	Scan   Scan

	// Len is the number of entries in the batch. Next is the first to take, and Step
	// what leads from one to the next; the caller sets Next past those that it has taken.
	Len, Next, Step int
	// Flip is what to XOR an integer that Key returns with.
	Flip int64

	firstToTake int   // what Next was after Fill
	keys        *byte // an array of keys, or nil if they must be decoded
	values      *byte // an array of values, or of indexes into boxed
	boxed       *byte
	schema      *Schema
	tree        *tree.Buffered
	version     uint64

	slice tree.Slice
	// lent is slice's keys, from firstLent on, if lends.
	lent      node.WholeKeys
	firstLent int
	// lastEncoded is the slotted key that was last decoded in place.
	lastEncoded []byte
	memory      *batchMemory
	batchSize   int // of the next batch that is copied

	lends, inPlace bool
	// scanning means that scan stands just past the batch.
	scanning bool
	// from, if it is Set, is where to seek; fromKey means that it lies just past a key that was given.
	fromKey bool
	from    tree.Gap
	scan    tree.Scan
}

// Stale reports whether the map has changed since the batch was read.
func (r *Reader) Stale() bool { return r.tree.Version() != r.version }

// Key returns the address of key i, of that size: in the batch, or else the
// zero key at scratch, which it fills.
func (r *Reader) Key(i, size int, scratch *byte) *byte {
	if r.keys == nil {
		return r.decodeKey(i, scratch)
	}
	return raw.Add(r.keys, i*size)
}

// Value returns the address of value i, of that size.
func (r *Reader) Value(i, size int) *byte {
	if r.boxed == nil {
		return raw.Add(r.values, i*size)
	}
	return r.boxedValue(i)
}

func (r *Reader) boxedValue(i int) *byte {
	index := int(*raw.Cast[tree.BoxIndex](raw.Add(r.values, i*raw.Size[tree.BoxIndex]())))
	if values := &r.schema.values; !values.single {
		return values.At(r.boxed, index)
	}
	return *raw.Cast[*byte](typed.Pointer.At(r.boxed, index))
}

// decodeKey fills the zero key at k from the leaf, and returns k.
func (r *Reader) decodeKey(i int, k *byte) *byte {
	keys := &r.schema.keys
	switch {
	case r.lends:
		r.lastEncoded = r.lent.At(r.firstLent + i)
		if keys.form == stringKey {
			*raw.Cast[string](k) = raw.String(r.lastEncoded)
		} else {
			r.decodeSlotted(r.lastEncoded, true, k)
		}
	case !keys.isSlotted():
		keys.loadFixed(&r.slice, i, k)
	case r.Scan.Keys && (keys.form == stringKey || keys.form == plannedKey):
		r.lastEncoded = r.borrowMemory().keepKey(&r.slice, i)
		keys.decode(r.lastEncoded, k)
	default:
		m := r.borrowMemory()
		m.encoded = r.slice.AppendKey(m.encoded[:0], i)
		r.lastEncoded = m.encoded
		r.decodeSlotted(r.lastEncoded, false, k)
	}
	return k
}

// decodeSlotted fills the zero key at k, if keys are wanted. Unless the bytes
// are lasting ones, they are copied if the key would point into them.
func (r *Reader) decodeSlotted(encoded []byte, lasting bool, k *byte) {
	if keys := &r.schema.keys; r.Scan.Keys {
		if keys.mayChangeBytes() || !lasting && keys.sharesBytes() {
			encoded = r.borrowMemory().keep(encoded)
		}
		keys.decode(encoded, k)
	}
}

// Fill reads the next batch of e, and reports whether there is one. last is the
// key that was last taken, if any. A failure goes to *err, or is panicked with
// if err is nil.
func (r *Reader) Fill(e *Engine, last *byte, err *error) bool {
	if !e.readsInPlace() {
		return r.copyBatch(e, last, err)
	}
	if !r.scanning || !r.inPlace || r.Stale() {
		r.noteLastKey(last)
		r.resume(e, r.scanning)
	}
	_, end := r.Bounds.ends(r.Scan.Direction)
	if !r.tree.Tree.Next(&r.scan, end, math.MaxInt16, &r.slice) {
		r.dropBatch()
		return false
	}
	first, keys := r.slice.Entry(0), &r.schema.keys
	r.values = first.Payload
	if r.schema.values.kind == tree.Boxed {
		r.boxed = r.tree.BoxedValues(first)
	}
	if keys.liesInLeaf() {
		r.keys, r.Flip = r.slice.FixedKeys(keys.Size), keys.flip
	} else {
		r.lent, r.firstLent, r.lends = r.slice.Lends()
	}
	r.inPlace = true
	return r.filled(r.slice.Len(), r.Scan.Direction)
}

// readsInPlace reports whether a leaf can serve as a batch: nothing can fail,
// and only a write of the caller's own can change or move it.
func (e *Engine) readsInPlace() bool {
	return e.route >= bareReads ||
		!e.needsLock() && !e.closed && e.tree.Plain() && e.schema.keys.form != codecKey && e.schema.values.kind != tree.Encoded
}

// filled begins a batch of that many entries, to be taken in that direction, and returns true.
func (r *Reader) filled(entries int, d Direction) bool {
	r.Len, r.Next, r.Step, r.scanning = entries, 0, int(d), true
	if d == Backward {
		r.Next = entries - 1
	}
	r.firstToTake = r.Next
	return true
}

func (r *Reader) usedUp() bool { return uint(r.Next) >= uint(r.Len) }

// resume makes the scan stand past the last key given.
func (r *Reader) resume(e *Engine, scanning bool) {
	if scanning && r.tree == &e.tree && !r.Stale() {
		return
	}
	r.schema, r.tree, r.version, r.batchSize = e.schema, &e.tree, e.tree.Version(), firstBatch
	if r.fromKey {
		r.batchSize = 1 // the next write may come as soon as the last did
	}
	from := &r.from
	if !from.Set {
		from, _ = r.Bounds.ends(r.Scan.Direction)
	}
	r.tree.Start(&r.scan, from, r.Scan.Direction)
}

// noteLastKey moves from past what has been taken, and drops the batch. It
// reports whether that was progress, as it is unless the file has been altered.
func (r *Reader) noteLastKey(last *byte) (progress bool) {
	if r.Len == 0 {
		return true
	}
	progress = true
	if r.Next != r.firstToTake {
		key := r.lastKey(last)
		progress = !r.fromKey || !r.schema.geometry.Budgeted() || r.tree.CompareKeys(key, r.from.Key) == int(r.Scan.Direction)
		if r.schema.keys.isSlotted() {
			m := r.borrowMemory()
			m.fromKey = append(m.fromKey[:0], key.Bytes...)
			key.Bytes = m.fromKey
		}
		r.from, r.fromKey = tree.Gap{Key: key, After: r.Scan.Direction == Forward, Set: true}, true
	}
	r.scanning = r.scanning && r.usedUp()
	r.dropBatch()
	return progress
}

// lastKey returns the tree's key for the one that was last taken. The caller may
// have changed a slotted one, so that comes from the reader's own copy.
func (r *Reader) lastKey(last *byte) node.Key {
	switch keys := &r.schema.keys; {
	case keys.isNumber():
		return node.Key{Word: keys.word(raw.Signed(last, keys.Size))}
	case !keys.isSlotted():
		var op operation
		return keys.keep(keys.encode(&op, last))
	case r.inPlace:
		return node.Key{Bytes: r.lastEncoded}
	default:
		return node.Key{Bytes: r.memory.encodedKey(r.Next - 1)}
	}
}

func (r *Reader) dropBatch() {
	if r.memory != nil {
		r.memory.clear(r.schema)
	}
	r.Len, r.Flip, r.keys, r.boxed, r.lends, r.inPlace = 0, 0, nil, nil, false, false
}

// Release gives back the reader's memory. It must not be used again.
func (r *Reader) Release() {
	if r.memory != nil { // as it is wherever there are pending writes
		r.releaseMemory()
	}
}
