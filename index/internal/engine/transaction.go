package engine

import (
	"errors"

	"github.com/fpbtree/fpbtree/index/internal/pending"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// ErrTxEnded is the failure of a transaction that is used after it has ended.
var ErrTxEnded = errors.New("the Tx is used after its Transact has returned")

// Transaction is one write operation of many changes, which are made as they come. It is pooled by schema.
//
// Without a budget no write fails half-way, so it undoes its changes one by one. With one, even
// that could fail, on a full or damaged file; so it goes back to a clone.
type Transaction struct {
	engine *Engine
	op     operation
	// lendsLock means that the lock is only the family's, so that the callback may use clones.
	lendsLock bool
	undo      undoLog
	before    *pending.Entries // nil until the first change
	// failure is the first, which fails the transaction even if the callback recovers.
	failure *fault.Error
}

// Transact runs f, and keeps its changes only if all goes well.
func (e *Engine) Transact(f func(*Transaction) error) (err error) {
	t, _ := e.schema.transactions.Get().(*Transaction)
	if t == nil {
		t = new(Transaction)
	}
	t.engine, t.op = e, operation{name: "Transact"}
	defer t.release()
	defer e.end(&t.op, &err)
	e.write(&t.op, spill.Strict)
	if e.file != nil {
		e.file.MakeRoom(0)
	}
	t.op.atomic, t.op.undone, t.lendsLock = true, true, t.op.locked && !e.concurrent
	defer t.finish()
	if err := t.run(f); err != nil {
		return err
	}
	e.prepareToCommit(false)
	t.op.undone = false
	return nil
}

func (t *Transaction) run(f func(*Transaction) error) (err error) {
	e := t.engine
	defer func() {
		if t.lendsLock {
			e.lock.Lock()
		}
		e.setInCall(false)
		if t.failure == nil {
			return
		}
		if panicked := recover(); panicked != nil && panicked != any(t.failure) {
			panic(panicked)
		}
		if err == nil {
			err = t.failure
		}
	}()
	e.setInCall(true)
	if t.lendsLock {
		e.lock.Unlock()
	}
	return f(t)
}

func (e *Engine) setInCall(inCall bool) {
	if e.file != nil {
		e.file.inCall = inCall
	}
}

// finish undoes the changes if it must, and forgets how.
func (t *Transaction) finish() {
	e := t.engine
	if t.op.undone {
		t.undo.apply(e, &t.op)
	}
	if t.before != nil {
		if t.op.undone {
			e.entries.Swap(t.before)
			e.member.table = &e.entries.Tree.Table
		}
		_ = t.before.Tree.Table.Close() // only the last of a family can fail
	}
}

func (t *Transaction) release() {
	s := t.engine.schema
	t.undo.reset(s)
	*t = Transaction{undo: t.undo}
	s.transactions.Put(t)
}

// enter begins one of the callback's calls. Defer leave before it. The call has an
// operation of its own, since that may point into the caller's stack.
func (t *Transaction) enter() operation {
	if t.lendsLock {
		t.engine.lock.Lock()
	}
	scratch := t.op.arena()
	scratch.kept = scratch.kept[:0]
	return operation{atomic: true, scratch: scratch}
}

// leave ends it, and panics with its failure, as the map's method would.
func (t *Transaction) leave() {
	e, panicked := t.engine, recover()
	if panicked != nil {
		if cause := e.cause(panicked); cause != nil {
			if t.failure == nil {
				t.failure = &fault.Error{Op: t.op.name, Err: cause}
			}
			panicked = t.failure
		}
	}
	if t.lendsLock {
		e.lock.Unlock()
	}
	if panicked != nil {
		panic(panicked)
	}
}

// Get is that of the Engine.
func (t *Transaction) Get(k *mem.Key, v *mem.Value) bool {
	defer t.leave()
	op := t.enter()
	return t.engine.get(&op, k, v)
}

// Set is that of the Engine.
func (t *Transaction) Set(k *mem.Key, v, old *mem.Value) (replaced bool) {
	defer t.leave()
	op := t.enter()
	e := t.engine
	key := e.schema.keys.encode(&op, k)
	t.beforeChange(k, key, spill.Strict)
	replaced = e.set(&op, k, key, v, old)
	t.afterChange(replaced, old)
	return replaced
}

// Delete is that of the Engine.
func (t *Transaction) Delete(k *mem.Key, old *mem.Value) (deleted bool) {
	defer t.leave()
	op := t.enter()
	e := t.engine
	key := e.schema.keys.encode(&op, k)
	t.beforeChange(k, key, spill.Unlimited)
	e.awaitKey(&op, key, true)
	deleted = e.remove(&op, key, old)
	if deleted {
		t.afterChange(true, old)
	}
	return deleted
}

func (t *Transaction) beforeChange(k *mem.Key, key node.Key, limit spill.Limit) {
	e := t.engine
	if e.member == nil {
		t.undo.noteKey(e, k, key)
		return
	}
	if t.before == nil {
		t.before = new(pending.Entries)
		e.entries.CloneInto(t.before)
	}
	e.entries.Tree.Table.SetLimit(limit)
}

func (t *Transaction) afterChange(wasPresent bool, old *mem.Value) {
	e := t.engine
	if e.member == nil {
		t.undo.noteValue(e.schema, wasPresent, old)
	}
	e.entries.Trim()
}
