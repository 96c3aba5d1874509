// Package engine is the body of every operation of an index.Map: locks,
// failures, reads and writes, bounds, ranks and clones. It has no type
// parameters, so it is compiled once however many kinds of Map a program has.
//
// Keys and values come and go by address. An address may be on the caller's
// stack, so none is kept; one that receives a result holds a zero value.
package engine

import (
	"cmp"
	"errors"

	"github.com/fpbtree/fpbtree/index/internal/pending"
	"github.com/fpbtree/fpbtree/index/internal/rwlock"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/spill"
)

// Engine is one map. The zero value must go through Start, Open or CloneInto.
type Engine struct {
	entries pending.Entries
	schema  *Schema
	// lock is a Concurrent map's own, or that of the family.
	lock *rwlock.Lock
	// member is set under a budget.
	member *member
	// file is set in a map that OpenFile made.
	file *file

	route      route
	concurrent bool
	closed     bool
	writes     WriteCount
}

// route says which calls can skip the work of an operation. "Word entries" are
// numeric keys whose values lie in the leaves as they are.
type route uint8

const (
	viaOperation  route = iota // none can
	viaWordsIfHot              // word entries under a budget: reads can, while the map is alone and nothing has spilled
	viaShortcut                // no lock, no budget, and keys and values that need no arena or allocation: most calls can
	viaWords                   // the same, with word entries, for which words.go has shorter ways still
)

// Types names a map's key and value types. It is comparable.
type Types interface {
	Memories() Memories
	// OwnOrder returns the order that a method of the key type gives, or nil.
	OwnOrder() tree.Order
}

// Empty returns the engine that answers reads of a zero Map.
//
//go:noinline
func Empty(types Types) *Engine { return &defaultSchema(types).empty }

// Start makes the zero Engine a map with the default options, and returns it. If the
// types cannot be used, it returns one whose every operation fails with the reason.
//
//go:noinline
func (e *Engine) Start(types Types) *Engine {
	s := defaultSchema(types)
	if s.err != nil {
		return &s.empty
	}
	e.entries.Tree.Init(s.geometry, s.ownOrder, false)
	e.schema, e.route = s, s.route
	return e
}

// Open makes the zero Engine a map with these options, which are valid.
func (e *Engine) Open(types Types, c *Config) error {
	s := schemaFor(types, c)
	if s.err != nil {
		return s.err
	}
	if err := s.values.refuseLostUpdates(c); err != nil {
		return err
	}
	e.schema, e.concurrent = s, c.Concurrent
	if c.Budget.MemoryBytes == 0 {
		e.entries.Tree.Init(s.geometry, cmp.Or(c.Order, s.ownOrder), c.Concurrent)
		e.join(nil)
		return nil
	}
	table, err := spill.OpenTable(s.geometry.GroupBytes(), c.Budget)
	if err != nil {
		return err
	}
	e.entries.InitBudgeted(s.geometry, table, c.Concurrent)
	e.join(&family{lock: rwlock.New()})
	return nil
}

// join chooses the lock and the route of a new map, whose family is nil without a budget.
func (e *Engine) join(f *family) {
	e.route = e.schema.route
	if e.concurrent {
		e.route = viaOperation
	}
	if f != nil {
		e.lock, e.member = f.lock, f.add(e)
	} else if e.concurrent {
		e.lock = rwlock.New()
	}
}

// needsLock reports whether another goroutine may be using the map's nodes.
func (e *Engine) needsLock() bool {
	return e.concurrent || e.member != nil && e.member.family.members.Load() > 1
}

// discard closes a clone that the engine made for itself.
func (e *Engine) discard() {
	_ = e.Close() // only the last of a family can fail, and only at closing a scratch file
}

// Close empties the map, and makes later calls fail.
func (e *Engine) Close() (err error) {
	op := operation{name: "Close"}
	defer e.end(&op, &err)
	e.lockToWrite(&op)
	if e.closed {
		return nil
	}
	if e.writes.writing() {
		panic(concurrentWrites)
	}
	e.closed = true
	if !e.concurrent {
		e.route = viaOperation
	}
	var unsaved error
	if e.file != nil {
		unsaved = e.file.Close()
	}
	e.entries.Clear()
	if e.member != nil {
		e.member.cleanup.Stop()
		failOn(errors.Join(unsaved, e.member.leave()))
	}
	return nil
}
