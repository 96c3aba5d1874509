package engine

import (
	"cmp"
	"math"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

const (
	// Batches grow with the scan, so that a short one does little work in vain.
	firstBatch    = 12
	maxBatch      = 2048
	maxBatchBytes = 32 << 10
	// A batch stays within one leaf until the next would have crossingBatch entries.
	crossingBatch = 512
	// wholeBatchBytes is for a reader that takes every entry. A busy writer gets the lock
	// between any two batches, so short ones would make a Save wait most of the time.
	wholeBatchBytes = 256 << 10

	// usualKeyBytes is the room that is set aside for a slotted key. Longer ones cost an allocation for the batch.
	usualKeyBytes = 64
)

// nextBatchSize returns the most entries that the next batch may have.
func (r *Reader) nextBatchSize() int {
	values := &r.schema.values
	if r.Request.Whole {
		return min(r.schema.mostInBatch*(wholeBatchBytes/maxBatchBytes), r.entries.Len()+1)
	}
	// The user's decoding, or the read of a long value, must not run ahead of the caller.
	if r.Request.Keys && r.schema.keys.form == codecKey ||
		r.Request.Values && values.kind == tree.Encoded && (values.callsUser || r.entries.Tree.HasRecords()) {
		return 1
	}
	size := cmp.Or(r.batchSize, firstBatch)
	r.batchSize = min(2*size, maxBatch)
	return min(size, r.schema.mostInBatch)
}

// copyBatch is Fill in an operation.
func (r *Reader) copyBatch(e *Engine, last *mem.Key, err *error) (more bool) {
	op := operation{name: r.Request.Name}
	defer e.end(&op, err)
	r.noteLastKey(last)
	scanning := r.scanning
	r.scanning = false // until all has gone well
	e.read(&op)
	arrived := math.MaxInt
	if op.trapping {
		arrived = r.awaitStretch(e, &op)
	}
	defer r.pause()
	r.resume(e, scanning)
	r.scan.Resume()
	keys, values, most := &r.schema.keys, &r.schema.values, min(r.nextBatchSize(), arrived)
	m, standing := r.emptyMemory(most), true
	_, end := r.Bounds.ends(r.Request.Direction)
	if keys.liesInLeaf && r.entries.CopiesMerged(&r.scan) {
		m.used = r.entries.CopyMerged(&r.scan, end, m.keys, (*node.Payload)(m.values), most)
	} else {
		standing = r.copySlices(&op, end, most)
	}
	if m.used == 0 {
		return false
	}
	r.Keys, r.Values, r.KeyStride, r.ValueStride = keys.At(m.keys, m.from), values.At(m.values, m.from), keys.Size, values.Size
	if keys.liesInLeaf {
		r.Flip, r.Magnitude = keys.flip, keys.magnitude
	}
	r.scanning = standing
	return r.filled(m.used)
}

// pause drops the reader's addresses in leaves, which may be unmapped before the next batch.
func (r *Reader) pause() {
	r.slice.Pause()
	r.scan.Pause()
}

// copySlices fills the batch with one slice, or with several where pending writes have
// cut the leaf or the scan is long. It reports whether the scan stands just past them.
func (r *Reader) copySlices(op *operation, end *tree.Gap, most int) (standing bool) {
	m, keys, t := r.memory, &r.schema.keys, &r.entries.Tree
	step, bytes := most, 0
	if t.HasRecords() { // any key or value may be a long one
		step = 1
	}
	more := r.entries.Next(&r.scan, end, step, &r.slice)
	for goesOn := r.scan.Merges() || r.Request.Whole || step == 1 || r.batchSize >= crossingBatch; more; {
		at := m.add(r.slice.Len(), r.Request.Direction)
		bytes += r.copyValues(op, at)
		if keys.liesInLeaf {
			keys.Gather(keys.At(m.keys, at), r.slice.KeyAt(0), t.KeyStride(), r.slice.Len())
		} else {
			r.decodeKeys(at)
		}
		if step == 1 && keys.isEncoded() {
			bytes += len(m.encodings[at])
		}
		if !goesOn || m.used == most || bytes >= wholeBatchBytes {
			break
		}
		// A damaged leaf fails the scan only once the caller has come to it.
		if t.Table.Attempt(func() { more = r.entries.Next(&r.scan, end, min(step, most-m.used), &r.slice) }) != nil {
			return false
		}
	}
	return true
}

// copyValues copies the slice's values to the batch, from index at on, and returns the length of Encoded ones.
func (r *Reader) copyValues(op *operation, at int) (bytes int) {
	switch m, values := r.memory, &r.schema.values; {
	case !r.Request.Values:
	case values.kind == tree.Inline:
		values.Gather(values.At(m.values, at), r.slice.First().Payload.Value(), r.entries.Tree.PayloadBytes(), r.slice.Len())
	default:
		for i := range r.slice.Len() {
			values.load(op, &r.entries.Tree, r.slice.Entry(i), values.At(m.values, at+i))
			bytes += r.entries.Tree.ValueBytes(r.slice.Entry(i))
		}
	}
	return bytes
}

// decodeKeys decodes the slice's keys into the batch, from index at on.
func (r *Reader) decodeKeys(at int) {
	m, keys, count := r.memory, &r.schema.keys, r.slice.Len()
	first := keys.At(m.keys, at)
	if !keys.isEncoded() {
		for i := range count {
			keys.load(r.slice.KeyAt(i), keys.At(first, i))
		}
		return
	}
	encodings := m.encodings[at:][:count]
	r.readEncodings(encodings)
	switch {
	case !r.Request.Keys:
	case keys.form == stringKey:
		copy(mem.Slice[string](first, count), encodings)
	case keys.form == plannedKey:
		if err := keys.plan.DecodeArray(encodings, (*byte)(first)); err != nil {
			fault.Corrupt("%v", err)
		}
	case keys.form == sliceKey:
		m.keepAll(encodings, mem.Slice[[]byte](first, count))
	case keys.form == codecKey:
		for i, encoded := range encodings {
			keys.decode([]byte(encoded), keys.At(first, i))
		}
	default:
		for i, encoded := range encodings {
			keys.decode(mem.StringBytes(encoded), keys.At(first, i))
		}
	}
}

// readEncodings finds the bytes of the slice's keys. They never change if a decoded key will point into them.
func (r *Reader) readEncodings(encodings []string) {
	m, keys := r.memory, &r.schema.keys
	switch {
	case keys.holding == asString:
		first, stride := r.slice.KeyAt(0), r.entries.Tree.KeyStride()
		for i := range encodings {
			encodings[i] = *mem.Cast[string](mem.Add(first, i*stride))
		}
	case r.Request.Keys && keys.sharesBytes() && !keys.mayChangeBytes():
		m.makeRoom(usualKeyBytes * min(len(encodings), firstBatch))
		m.chunk = r.slice.Keys(encodings, m.chunk, &m.ends)
	default:
		if wanted := usualKeyBytes * (m.capacity + 1); cap(m.scratch) < wanted {
			m.scratch = make([]byte, 0, wanted)
			m.scratchLeft = m.scratch
		}
		m.scratchLeft = r.slice.Keys(encodings, m.scratchLeft, &m.ends)
	}
}
