package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/pending"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// Request says what a Reader is for.
type Request struct {
	// Name is that of the method, for errors.
	Name      string
	Direction Direction
	// Keys and Values say which of them the caller uses.
	Keys, Values bool
	// Whole means that the caller will take every entry, so batches may be long.
	Whole bool
}

// Reader is the body of iterators and cursors. It takes entries from the tree a
// batch at a time, and holds no lock while the caller uses them. A batch is good
// while the tree's version stays the same; after a write, the reader seeks again
// from the last key that was given.
//
// Where nothing can lock or fail and the keys need no decoding, the batch is part
// of a leaf, in place. Otherwise it is a copy: see copy.go.
//
// Set Bounds and Request, and then call Fill.
type Reader struct {
	Bounds  Bounds
	Request Request

	Batch

	firstToTake int // what Next was after Fill
	schema      *Schema
	entries     *pending.Entries

	slice     tree.Slice
	memory    *batchMemory
	batchSize int // of the next batch that is copied

	// idles means that the reader may outlast the map, and so must keep no pointer into a frame.
	idles   bool
	inPlace bool
	// scanning means that scan stands just past the batch.
	scanning bool
	// from, if it is Set, is where to seek; fromKey means that it lies just past a key that was given.
	fromKey bool
	from    tree.Gap
	scan    pending.MergedScan
	// leaves and records are how far ahead a scan of cold groups has been surveyed.
	leaves, records tree.Stretch
}

// Fill reads the next batch of e, and reports whether there is one. last is the
// key that was last taken, if any. A failure goes to *err, or is panicked with
// if err is nil.
func (r *Reader) Fill(e *Engine, last *mem.Key, err *error) bool {
	if !r.readsInPlace(e) {
		return r.copyBatch(e, last, err)
	}
	r.readLeaves(e)
	from, end := r.Bounds.ends(r.Request.Direction)
	if r.entries == nil && !r.from.Set { // a first batch has nothing to resume
		r.watch(e)
		e.entries.Tree.Start(&r.scan.Main, from, r.Request.Direction)
	} else if !r.scanning || !r.inPlace || r.Stale() {
		r.noteLastKey(last)
		r.resume(e, r.scanning)
	}
	r.scanning = e.entries.Tree.Next(&r.scan.Main, end, tree.WholeLeaf, &r.slice)
	if !r.scanning {
		r.Len = 0
		return false
	}
	r.Keys, r.Values, r.inPlace = r.slice.KeyAt(0), r.slice.First().Payload.Value(), true
	return r.filled(r.slice.Len())
}

// readsInPlace is that of the Engine, but a loop, which cannot outlast the map, may also read frames.
func (r *Reader) readsInPlace(e *Engine) bool {
	return e.readsInPlace() || !r.idles && e.schema.keys.liesInLeaf && e.ReadsWords()
}

// watch notes which tree the reader is about to seek in, and its version.
func (r *Reader) watch(e *Engine) {
	r.schema, r.entries, r.VersionAddress, r.Version = e.schema, &e.entries, e.entries.Tree.VersionAddress(), e.entries.Tree.Version()
}

// filled begins a batch of that many entries, and returns true.
func (r *Reader) filled(entries int) bool {
	r.begin(entries, r.Request.Direction)
	r.firstToTake = r.Next
	return true
}

func (r *Reader) usedUp() bool { return uint(r.Next) >= uint(r.Len) }

// resume makes the scan stand past the last key given.
func (r *Reader) resume(e *Engine, scanning bool) {
	if scanning && r.entries == &e.entries && !r.Stale() {
		return
	}
	r.watch(e)
	r.batchSize = 0
	if r.fromKey {
		r.batchSize = 1 // the next write may come as soon as the last did
	}
	from, _ := r.start()
	r.entries.Start(&r.scan, from, r.Request.Direction)
}

// start returns the gaps between which the rest of the scan lies.
func (r *Reader) start() (from, end *tree.Gap) {
	from, end = r.Bounds.ends(r.Request.Direction)
	if r.from.Set {
		from = &r.from
	}
	return from, end
}

// noteLastKey moves from past what has been taken, and drops the batch.
func (r *Reader) noteLastKey(last *mem.Key) {
	if r.Len == 0 {
		return
	}
	if r.Next != r.firstToTake {
		key := r.lastKey(last)
		if r.schema.keys.isEncoded() {
			m := r.borrowMemory()
			m.fromKey = append(m.fromKey[:0], key.Bytes...)
			key.Bytes = m.fromKey
		}
		r.from, r.fromKey = tree.Gap{Key: key, After: r.Request.Direction == Forward, Set: true}, true
	}
	taken := (r.Next - r.firstToTake) * r.Step
	r.leaves.Entries -= taken
	r.records.Entries -= taken
	r.scanning = r.scanning && r.usedUp()
	r.dropBatch()
}

// lastKey returns the tree's key for the one that was last taken. The caller may
// have changed a decoded one, so that comes from the reader's own copy.
func (r *Reader) lastKey(last *mem.Key) node.Key {
	keys := &r.schema.keys
	if keys.isEncoded() {
		return node.Key{Bytes: mem.StringBytes(r.memory.encodings[r.memory.from+r.Next-r.Step])}
	}
	return keys.lasting(last)
}

func (r *Reader) dropBatch() {
	if r.memory != nil {
		r.memory.clear(r.schema)
	}
	r.Len, r.Keys, r.Values, r.inPlace = 0, nil, nil, false
}

// release gives back the reader's memory, and makes it a zero Reader.
func (r *Reader) release() {
	if r.memory != nil { // a scan that has something to release has memory too
		r.releaseMemory()
	}
	*r = Reader{}
}
