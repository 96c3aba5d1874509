package engine

import (
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
)

// Batch is consecutive entries, in ascending order, as a loop reads them.
type Batch struct {
	// Len is the number of entries in the batch. Next is the first to take, and Step
	// what leads from one to the next; the caller sets Next past those that it has taken.
	Len, Next, Step int
	// Keys is an array of keys, of which integers are yet to be XORed with Flip. If it is nil, use LentKey.
	Keys *byte
	Flip int64
	// Values is an array of values. If it is nil, use BoxedValue.
	Values *byte
	// The batch is stale once the number at VersionAddress differs from Version.
	VersionAddress *uint64
	Version        uint64

	// indexes lead into boxed, which has values or, if single, pointers to them.
	indexes, boxed *byte
	single         bool
	// lent has the keys, from firstLent on.
	lent      node.WholeKeys
	firstLent int
}

// Stale reports whether the map has changed since the batch was read.
func (b *Batch) Stale() bool { return atomic.LoadUint64(b.VersionAddress) != b.Version }

// LentKey returns key i, a string.
func (b *Batch) LentKey(i int) string { return raw.String(b.lent.At(b.firstLent + i)) }

// BoxedValue returns the address of value i, which has that size.
func (b *Batch) BoxedValue(i, size int) *byte {
	index := int(*raw.Cast[tree.BoxIndex](raw.Add(b.indexes, i*raw.Size[tree.BoxIndex]())))
	if b.single {
		return *raw.Cast[*byte](raw.Add(b.boxed, index*raw.Size[*byte]()))
	}
	return raw.Add(b.boxed, index*size)
}

// setValues makes the values of a leaf, from that of first on, the batch's.
func (b *Batch) setValues(e *Engine, first tree.Entry) {
	if e.schema.values.kind == tree.Inline {
		b.Values = first.Payload
	} else {
		b.Values, b.indexes, b.boxed, b.single = nil, first.Payload, e.tree.BoxedValues(first), e.schema.values.single
	}
}

// ViewLoneLeaf fills the zero Batch with all the entries within bounds, if they lie
// ready in a lone leaf, and reports whether they do. Setting up a Reader would
// take longer than reading them.
func (e *Engine) ViewLoneLeaf(b *Batch, bounds *Bounds, d Direction) bool {
	t, keys := &e.tree, &e.schema.keys
	if e.route < bare || !t.IsLone() || !keys.liesInLeaf() && keys.form != stringKey {
		return false
	}
	from, to := 0, t.Tree.Len()
	if bounds.lo.Set {
		from = t.LoneSlot(&bounds.lo)
	}
	if bounds.hi.Set {
		to = t.LoneSlot(&bounds.hi)
	}
	words, payloads := t.LoneArrays()
	if keys.form == stringKey {
		b.lent, b.firstLent = t.LoneWholeKeys(), from
	} else {
		b.Keys, b.Flip = keys.At(words, from), keys.flip
	}
	b.setValues(e, tree.Entry{Payload: raw.Add(payloads, from*t.PayloadBytes())})
	b.Len, b.Step, b.VersionAddress, b.Version = max(to-from, 0), int(d), t.VersionAddress(), t.Version()
	if d == Backward {
		b.Next = b.Len - 1
	}
	return true
}

// ReaderAfter returns a Reader of what follows the key at last, for a loop whose
// view of a lone leaf has gone stale.
func (e *Engine) ReaderAfter(bounds *Bounds, what *Scan, last *byte) *Reader {
	r, side := &Reader{Bounds: *bounds, Scan: *what}, Above
	if what.Direction == Backward {
		side = Below
	}
	e.Narrow(what.Name, &r.Bounds, side, last)
	return r
}
