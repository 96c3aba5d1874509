package index

import (
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Tx is a transaction on a map. It is for one goroutine at a time, and panics with
// an [*Error] once its [Map.Transact] has returned.
type Tx[K, V any] struct {
	t *engine.Transaction // nil once it has ended
}

// Transact calls f once, and makes all of its writes or none: other goroutines, clones, saves
// and a crash never see a part of them. f sees its own writes.
//
// If f returns an error or panics, or a call of tx fails, the map is as it was. Transact returns
// f's error or that call's [*Error]; any other panic goes on. Like TrySet, it stays within the budget.
//
// Other calls of a Concurrent map wait for f, so keep it short. f must not use the map
// itself: that panics as a concurrent use would or, on a Concurrent map, deadlocks, as
// does using clones that share its budget.
func (m *Map[K, V]) Transact(f func(tx *Tx[K, V]) error) error {
	tx := new(Tx[K, V])
	return m.writer().Transact(func(t *engine.Transaction) error {
		tx.t = t
		defer func() { tx.t = nil }()
		return f(tx)
	})
}

func (tx *Tx[K, V]) open(name string) *engine.Transaction {
	if tx.t == nil {
		panic(&Error{Op: name, Err: engine.ErrTxEnded})
	}
	return tx.t
}

// Get returns the value of k, and whether k is present.
func (tx *Tx[K, V]) Get(k K) (v V, found bool) {
	found = tx.open("Get").Get(mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v))
	return v, found
}

// Set gives k the value v, and returns the value that it replaces, if any.
func (tx *Tx[K, V]) Set(k K, v V) (old V, replaced bool) {
	replaced = tx.open("Set").Set(mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&v), mem.Cast[mem.Value](&old))
	return old, replaced
}

// Delete removes k, and returns its value if it was present.
func (tx *Tx[K, V]) Delete(k K) (old V, deleted bool) {
	deleted = tx.open("Delete").Delete(mem.Cast[mem.Key](&k), mem.Cast[mem.Value](&old))
	return old, deleted
}
