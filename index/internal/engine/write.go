package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/pending"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Set gives the key the value at v, and stores the value that it replaces at old.
func (e *Engine) Set(k *mem.Key, v, old *mem.Value) bool {
	op := operation{name: "Set"}
	defer e.end(&op, nil)
	e.write(&op, spill.Overdraft)
	return e.encodeAndPut(&op, k, v, old)
}

// TrySet is Set within the budget.
func (e *Engine) TrySet(k *mem.Key, v, old *mem.Value) (replaced bool, err error) {
	return e.trySet("TrySet", k, v, old)
}

// SetInBulk is TrySet for a bulk load. With no key it only checks that the map can be written.
func (e *Engine) SetInBulk(k *mem.Key, v *mem.Value) error {
	_, err := e.trySet("SetAll", k, v, nil)
	return err
}

func (e *Engine) trySet(name string, k *mem.Key, v, old *mem.Value) (replaced bool, err error) {
	op := operation{name: name}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	return k != nil && e.encodeAndPut(&op, k, v, old), nil
}

func (e *Engine) encodeAndPut(op *operation, k *mem.Key, v, old *mem.Value) (replaced bool) {
	key := e.schema.keys.encode(op, k)
	e.schema.keys.prepareToStore(op, key)
	if e.schema.values.kind != tree.Encoded {
		return e.put(op, k, key, v, old)
	}
	cell := e.schema.values.newCell(op, &e.entries.Tree, v)
	defer e.entries.Tree.FreeCell(&cell) // the new value if put fails, and else the old one
	return e.put(op, k, key, mem.Cast[mem.Value](&cell), old)
}

// put stores a value that is ready. A bulk load has no old, and does not read the old value.
func (e *Engine) put(op *operation, k *mem.Key, key node.Key, v, old *mem.Value) (replaced bool) {
	t, values, fill := &e.entries, &e.schema.values, tree.Fill(old == nil)
	entry, isNew := t.Tree.Append(key, fill), true
	if entry.Payload == nil {
		var place pending.Place
		present := t.Locate(&place, key)
		replaced = present.Payload != nil
		if replaced && old != nil {
			values.load(op, &t.Tree, present.Payload, old)
		}
		entry, isNew = t.Write(&place, key, fill)
	}
	e.complete(entry, isNew, k, key, v)
	return replaced
}

// complete stores the key and the value of an entry that is being written.
func (e *Engine) complete(entry tree.Entry, isNew bool, k *mem.Key, key node.Key, v *mem.Value) {
	if isNew {
		e.schema.keys.store(entry.Payload, k, key.Bytes)
	}
	e.schema.values.store(entry, isNew, v)
}

// Delete removes the key, and stores its value at old.
func (e *Engine) Delete(k *mem.Key, old *mem.Value) bool {
	op := operation{name: "Delete"}
	defer e.end(&op, nil)
	e.write(&op, spill.Unlimited)
	var place pending.Place
	key := e.schema.keys.encode(&op, k)
	entry := e.entries.Locate(&place, key)
	if entry.Payload == nil {
		return false
	}
	e.schema.values.load(&op, &e.entries.Tree, entry.Payload, old)
	e.entries.Remove(&place, key)
	return true
}

func (e *Engine) popInOperation(name string, d Direction, k *mem.Key, v *mem.Value) bool {
	op := operation{name: name}
	defer e.end(&op, nil)
	e.write(&op, spill.Unlimited)
	if e.entries.Len() == 0 {
		return false
	}
	var p tree.Path
	first := e.entries.OwnFirst(&p, d)
	e.loadFirst(&op, &first, k, v)
	e.entries.Tree.Delete(&p)
	return true
}
