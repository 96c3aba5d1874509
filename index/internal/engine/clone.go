package engine

import (
	"runtime"

	"github.com/fpbtree/fpbtree/spill"
)

// CloneInto makes the zero Engine clone a copy of e.
func (e *Engine) CloneInto(clone *Engine) {
	clone.concurrent = e.concurrent
	if e.route >= viaShortcut {
		e.BeginReading()
		e.copyInto(clone)
	} else {
		e.cloneInOperation("Clone", clone, spill.Overdraft, nil)
	}
}

// privateClone returns a clone that only the calling goroutine will use.
func (e *Engine) privateClone(name string) (clone *Engine, err error) {
	clone = new(Engine)
	e.cloneInOperation(name, clone, spill.Unlimited, &err) // so that a map with no room can be saved
	return clone, err
}

func (e *Engine) cloneInOperation(name string, clone *Engine, limit spill.Limit, err *error) {
	defer runtime.KeepAlive(clone) // its cleanup would not wait for an operation that began without the lock
	op := operation{name: name}
	defer e.end(&op, err)
	if e.member == nil {
		e.read(&op)
	} else {
		e.writeUnlogged(&op, limit)
		e.entries.Tree.Table.RequireRoom()
	}
	e.copyInto(clone)
}

func (e *Engine) copyInto(clone *Engine) {
	clone.schema = e.schema
	e.entries.CloneInto(&clone.entries)
	if e.member == nil {
		clone.join(nil)
	} else {
		clone.join(e.member.family)
	}
}
