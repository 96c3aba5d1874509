package engine

import (
	"errors"

	"github.com/fpbtree/fpbtree/index/internal/pending"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// ErrUpdateUsedMap is the failure of an Update during whose callback the map changed.
var ErrUpdateUsedMap = errors.New("the callback changed the map, or there were concurrent map writes without Options.Concurrent")

// Update stores the key's value, if any, at v, and calls f, which leaves the
// new value there. With an err it stays within the budget.
func (e *Engine) Update(name string, k *mem.Key, v *mem.Value, f func(found bool) (keep bool), err *error) {
	op := operation{name: name}
	defer e.end(&op, err)
	if err != nil {
		e.write(&op, spill.Strict)
	} else {
		e.write(&op, spill.Overdraft)
	}
	t, keys, values := &e.entries, &e.schema.keys, &e.schema.values
	key := keys.encode(&op, k)
	if keys.form == sliceKey { // f could alter the caller's bytes
		b := op.arena()
		key.Bytes = b.keep(append(b.free(), key.Bytes...))
	}
	e.awaitKey(&op, key, true)
	var place pending.Place
	entry := t.Locate(&place, key)
	found := entry.Payload != nil
	if found {
		values.load(&op, &t.Tree, entry, v)
	}
	if keep := e.callBack(&op, f, found); !keep {
		if err == nil && e.member != nil {
			t.Tree.Table.SetLimit(spill.Unlimited)
		}
		if found {
			e.logDelete(&op, key)
			t.Remove(&place, key)
		}
		return
	}
	keys.prepareToStore(&op, key)
	c := change{k: k, key: key, v: v}
	e.prepare(&op, &c)
	if values.kind == tree.Encoded {
		defer t.Tree.FreeValue(&c.value)
	}
	entry, isNew := t.Write(&place, e.withRoom(&c), tree.Full)
	e.complete(entry, isNew, &c)
}

// callBack runs Update's callback, and fails if the map changes meanwhile.
func (e *Engine) callBack(op *operation, f func(bool) bool, found bool) (keep bool) {
	version := e.entries.Tree.Version()
	e.EndWriting()
	op.marked = false
	if op.locked && !e.concurrent {
		keep = e.callUnlocked(op, f, found)
	} else {
		keep = f(found)
	}
	e.BeginWriting()
	op.marked = true
	if e.entries.Tree.Version() != version {
		fault.Fail(ErrUpdateUsedMap)
	}
	return keep
}

// callUnlocked lets the callback use clones. A plain map locks only to keep them
// from moving its groups, and a place names groups by number, so it stays valid.
func (e *Engine) callUnlocked(op *operation, f func(bool) bool, found bool) (keep bool) {
	e.setInCall(true)
	defer e.setInCall(false)
	op.locked = false
	e.lock.Unlock()
	defer e.lockToWrite(op)
	return f(found)
}
