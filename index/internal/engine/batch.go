package engine

import (
	"sync/atomic"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Batch is consecutive entries, in ascending order, as a loop reads them.
type Batch struct {
	// Len is the number of entries in the batch. Next is the first to take, and Step
	// what leads from one to the next; the caller sets Next past those that it has taken.
	Len, Next, Step int
	// Keys and Values are the first of each, and the strides lead to the next.
	Keys                   *mem.Key
	Values                 *mem.Value
	KeyStride, ValueStride int
	// A number's bits are word ^ Flip ^ word>>63&Magnitude. Both are 0 for other keys.
	Flip, Magnitude int64
	// The batch is stale once the number at VersionAddress differs from Version.
	VersionAddress *uint64
	Version        uint64
}

// begin readies a batch of that many entries for a loop in that direction.
func (b *Batch) begin(entries int, d Direction) {
	b.Len, b.Next, b.Step = entries, 0, int(d)
	if d == Backward {
		b.Next = entries - 1
	}
}

// Stale reports whether the map has changed since the batch was read.
func (b *Batch) Stale() bool { return atomic.LoadUint64(b.VersionAddress) != b.Version }

// readLeaves readies the batch for entries that lie in e's leaves.
func (b *Batch) readLeaves(e *Engine) {
	e.BeginReading()
	b.KeyStride, b.ValueStride = e.entries.Tree.KeyStride(), e.entries.Tree.PayloadBytes()
	b.Flip, b.Magnitude = e.schema.keys.flip, e.schema.keys.magnitude
}

// readsInPlace reports whether a leaf can serve as a batch: nothing can fail, and
// only a write of the caller's own can change or move it.
func (e *Engine) readsInPlace() bool { return e.route >= viaShortcut && e.schema.keys.liesInLeaf }
