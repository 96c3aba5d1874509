package engine

import (
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// maxBatchLen bounds a batch that lies in a leaf.
const maxBatchLen = 1024

// inOrder is the Places of values that lie in the order of their keys.
var inOrder = func() (places [maxBatchLen]tree.BoxIndex) {
	for i := range places {
		places[i] = tree.BoxIndex(i)
	}
	return places
}()

// Batch is consecutive entries, in ascending order, as a loop reads them.
type Batch struct {
	// Len is the number of entries in the batch. Next is the first to take, and Step
	// what leads from one to the next; the caller sets Next past those that it has taken.
	Len, Next, Step int
	// Keys is an array of keys, of which integers are yet to be XORed with Flip. If it is nil, use LentKey.
	Keys *byte
	Flip int64
	// Values is an array of values, or of pointers to them if ByPointer. Entry i's is at
	// Places[i]. That is i itself unless they lie in a box, but a load is quicker than a test.
	Values    *byte
	Places    *byte
	ByPointer bool
	// The batch is stale once the number at VersionAddress differs from Version.
	VersionAddress *uint64
	Version        uint64

	// Stride is Step minus Version, wrapping around. So Stride plus the current version is Step
	// until there is a write, and then at least tree.VersionStep more, which leaves the batch.
	Stride uint64

	// lent has the keys, from firstLent on.
	lent      node.WholeKeys
	firstLent int
}

// begin readies a batch of that many entries for a loop in that direction. Set Version first.
func (b *Batch) begin(entries int, d Direction) {
	b.Len, b.Next, b.Step, b.Stride = entries, 0, int(d), uint64(d)-b.Version
	if d == Backward {
		b.Next = entries - 1
	}
}

// Stale reports whether the map has changed since the batch was read.
func (b *Batch) Stale() bool { return atomic.LoadUint64(b.VersionAddress) != b.Version }

// LentKey returns the bytes of key i, which is a string or a []byte.
func (b *Batch) LentKey(i int) []byte { return b.lent.At(b.firstLent + i) }

// Value returns the address of value i, which has that size.
func (b *Batch) Value(i, size int) *byte {
	place := int(*mem.Cast[tree.BoxIndex](mem.Add(b.Places, i*mem.Size[tree.BoxIndex]())))
	if b.ByPointer {
		return *mem.Cast[*byte](mem.Add(b.Values, place*mem.Size[*byte]()))
	}
	return mem.Add(b.Values, place*size)
}

// setValues makes the values of a leaf, from that of first on, the batch's.
func (b *Batch) setValues(e *Engine, first tree.Entry) {
	if e.schema.values.kind == tree.Inline {
		b.Values, b.Places = first.Payload, mem.Cast[byte](&inOrder)
	} else {
		b.Values, b.Places, b.ByPointer = e.entries.Tree.BoxedValues(first), first.Payload, e.schema.values.single
	}
}
