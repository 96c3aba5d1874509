package engine

import (
	"errors"
	"runtime"
	"runtime/debug"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/rwlock"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// The causes of failure that the engine adds to those of package spill.
var (
	ErrClosed   = errors.New("map is closed")
	ErrTooLarge = fault.ErrTooLarge
)

// operation is what one call holds, and must give back however it ends:
//
//	op := operation{name: "Get"}
//	defer e.end(&op, nil)
//	e.read(&op) // or e.write(&op, limit)
//
// In between, fault.Fail and faults in the spill file abandon the call.
type operation struct {
	name    string
	stripe  *rwlock.Stripe // of a read lock
	scratch *arena
	// largeKey is the address of a compared key that is too large for a node.
	largeKey *mem.Key
	// limit is that of a write.
	limit spill.Limit
	// before is the engine's count as a read began.
	before WriteCount
	reads  bool
	// locked means that it has the write lock, and marked that it has called BeginWriting.
	writes, locked, marked bool
	// logs means that it is a write to a map in a file.
	logs bool
	// atomic means that it makes several changes, and so may not let go of the lock.
	atomic bool
	// undone means that it has taken its changes back, and inBulk that a later call will sync them.
	undone, inBulk bool
	// trapping means that faults panic; wasTrapping is the caller's own setting.
	trapping, wasTrapping bool
}

func (op *operation) arena() *arena {
	if op.scratch == nil {
		op.scratch = arenas.Get().(*arena)
		op.scratch.kept = op.scratch.kept[:0]
	}
	return op.scratch
}

// read begins a read.
func (e *Engine) read(op *operation) {
	e.lockToRead(op)
	e.checkOpen()
	op.before, op.reads = e.BeginReading(), true
	if e.entries.Tree.Table.HasCold() {
		op.trapFaults()
	}
}

func (e *Engine) lockToRead(op *operation) {
	if e.needsLock() {
		op.stripe = e.lock.RLock()
	}
}

// write begins a write, which may take memory up to that limit while spilling is failing.
func (e *Engine) write(op *operation, limit spill.Limit) {
	e.writeUnlogged(op, limit)
	if e.file != nil {
		failOn(e.file.Log().Err())
		op.logs = true
	}
}

// writeUnlogged is write for a call that changes no entry.
func (e *Engine) writeUnlogged(op *operation, limit spill.Limit) {
	e.lockToWrite(op)
	e.checkOpen()
	e.BeginWriting()
	op.writes, op.marked, op.limit = true, true, limit
	if e.member == nil {
		return
	}
	op.trapFaults()
	if e.entries.Tree.Table.Err() != nil {
		e.entries.Tree.Spill() // spilling may have become possible again
	}
	e.entries.Tree.Table.SetLimit(limit)
}

func (e *Engine) lockToWrite(op *operation) {
	if e.needsLock() {
		e.lock.Lock()
		op.locked = true
	}
}

func (e *Engine) checkOpen() {
	if e.closed {
		e.failAsClosed()
	}
}

func (e *Engine) failAsClosed() {
	if e == &e.schema.empty {
		fault.Fail(e.schema.err)
	}
	fault.Fail(ErrClosed)
}

func (op *operation) trapFaults() {
	if !op.trapping {
		op.trapping, op.wasTrapping = true, debug.SetPanicOnFault(true)
	}
}

// outsideLock waits for a fetch, in an operation that has not yet relied on the tree, and then begins it again.
func (e *Engine) outsideLock(op *operation, f *spill.Fetch) {
	switch {
	case op.stripe != nil:
		op.stripe.RUnlock()
		op.stripe, op.reads = nil, false
		f.Yield(e.lock.Contended())
		e.read(op)
	case op.locked:
		e.EndWriting()
		e.lock.Unlock()
		op.writes, op.logs, op.locked = false, false, false
		f.Yield(e.lock.Contended())
		e.write(op, op.limit)
	default:
		f.Yield(false)
	}
}

// end, deferred, finishes an operation. A failure goes to *err, or is panicked
// with if err is nil. Any other panic, such as a callback's, carries on.
func (e *Engine) end(op *operation, err *error) {
	panicked := recover()
	if op.reads && op.stripe == nil && e.writes != op.before {
		panicked = concurrentRead // which explains any other panic
	}
	var cause error
	if panicked != nil {
		cause = e.cause(panicked)
	}
	if op.writes {
		e.finishWrite(op)
	}
	var receipt mapfile.Receipt
	if op.logs {
		receipt = e.file.endCall(panicked == nil && !op.undone)
	}
	if op.trapping {
		debug.SetPanicOnFault(op.wasTrapping)
	}
	if op.scratch != nil {
		arenas.Put(op.scratch)
	}
	if op.stripe != nil {
		op.stripe.RUnlock()
	} else if op.locked {
		e.lock.Unlock()
	}
	runtime.KeepAlive(e) // its cleanup would unmap what the operation reads
	if op.logs && panicked == nil {
		cause = receipt.Wait(!op.inBulk)
	}
	switch {
	case panicked == nil && cause == nil:
	case cause == nil:
		panic(panicked)
	case err == nil:
		panic(&fault.Error{Op: op.name, Err: cause})
	default:
		*err = &fault.Error{Op: op.name, Err: cause}
	}
}

func (e *Engine) finishWrite(op *operation) {
	if !op.marked { // Update's callback has panicked
		e.BeginWriting()
	}
	e.entries.Trim()
	e.EndWriting()
}

// cause returns the error behind one of the map's own panics, or nil.
func (e *Engine) cause(panicked any) error {
	if _, isFault := panicked.(runtime.Error); isFault && e.member != nil {
		return e.entries.Tree.Table.Recover(panicked)
	}
	return fault.Recover(panicked)
}

// orFail passes a codec's result on, or abandons the operation with its error.
func orFail[T any](result T, err error) T {
	failOn(err)
	return result
}

func failOn(err error) {
	if err != nil {
		fault.Fail(err)
	}
}
