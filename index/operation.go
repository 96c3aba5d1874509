package index

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/fpbtree/fpbtree/index/internal/rwlock"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// operation is what one call holds, and must give back however it ends:
//
//	op := operation{name: "Get"}
//	defer m.end(&op, nil)
//	m = m.read(&op) // or m.write(&op)
//
// In between, spill.Fail and faults in the spill file abandon the call.
type operation struct {
	name    string
	stripe  *rwlock.Stripe // of a read lock
	scratch *buffer
	writing bool
	// trapping means that faults panic; wasTrapping is the caller's own setting.
	trapping, wasTrapping bool
}

func (op *operation) buffer() *buffer {
	if op.scratch == nil {
		op.scratch = buffers.Get().(*buffer)
		op.scratch.kept = op.scratch.kept[:0]
	}
	return op.scratch
}

// read begins a read, and returns the map that answers it.
func (m *Map[K, V]) read(op *operation) *Map[K, V] {
	if m.core == nil {
		return &defaultSchema[K, V]().empty
	}
	m.readLock(op)
	m.checkOpen()
	if m.core.Table.HasCold() {
		op.trapFaults()
	}
	return m
}

func (m *Map[K, V]) readLock(op *operation) {
	if m.core.lock != nil {
		op.stripe = m.core.lock.RLock()
	}
}

// write begins a write.
func (m *Map[K, V]) write(op *operation) {
	if m.core == nil {
		s := defaultSchema[K, V]()
		m.init(s, spill.NewTable(s.geometry.GroupBytes()), false)
	}
	m.writeLock(op)
	m.checkOpen()
	if m.core.Table.Budgeted() {
		op.trapFaults()
	}
}

func (m *Map[K, V]) writeLock(op *operation) {
	if m.core.lock != nil {
		m.core.lock.Lock()
	}
	op.writing = true
}

// writeWithinBudget begins a write that fails rather than go over the budget.
func (m *Map[K, V]) writeWithinBudget(op *operation) {
	m.write(op)
	m.core.Trim() // spilling may have become possible again
	m.core.Table.SetStrict(true)
}

func (m *Map[K, V]) checkOpen() {
	if m.core.closed {
		spill.Fail(ErrClosed)
	}
}

func (op *operation) trapFaults() { op.trapping, op.wasTrapping = true, debug.SetPanicOnFault(true) }

// end, deferred, finishes an operation. A failure goes to *err, or is panicked
// with if err is nil. Any other panic, such as a callback's, carries on.
func (m *Map[K, V]) end(op *operation, err *error) {
	panicked := recover()
	var cause error
	if panicked != nil {
		cause = m.core.cause(panicked)
	}
	op.release(m.core)
	runtime.KeepAlive(m) // its cleanup would unmap what the operation reads
	switch {
	case panicked == nil:
	case cause == nil:
		panic(panicked)
	case err == nil:
		panic(&Error{op.name, cause})
	default:
		*err = &Error{op.name, cause}
	}
}

func (op *operation) release(c *core) {
	if op.trapping {
		debug.SetPanicOnFault(op.wasTrapping)
	}
	if op.scratch != nil {
		buffers.Put(op.scratch)
	}
	if op.stripe != nil {
		op.stripe.RUnlock()
	}
	if op.writing {
		c.Table.SetStrict(false)
		c.Trim()
		if c.lock != nil {
			c.lock.Unlock()
		}
	}
}

// cause returns the error behind one of the map's own panics, or nil.
func (c *core) cause(panicked any) error {
	if panicked == any(node.ErrMalformed) {
		return fmt.Errorf("%w: %w", ErrCorrupt, node.ErrMalformed)
	}
	if c == nil {
		return new(spill.Table).Recover(panicked)
	}
	return c.Table.Recover(panicked)
}

// orFail passes a codec's result on, or abandons the operation with its error.
func orFail[T any](result T, err error) T {
	if err != nil {
		spill.Fail(err)
	}
	return result
}
