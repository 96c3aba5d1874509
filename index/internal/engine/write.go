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
	op := operation{name: name, inBulk: old == nil}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	return k != nil && e.encodeAndPut(&op, k, v, old), nil
}

// change is an entry that is about to be written.
type change struct {
	// k is needed only by leaves that hold the key as it is, and v unless the value is Encoded.
	k     *mem.Key
	key   node.Key
	v     *mem.Value
	value tree.Value
}

func (e *Engine) encodeAndPut(op *operation, k *mem.Key, v, old *mem.Value) (replaced bool) {
	return e.set(op, k, e.schema.keys.encode(op, k), v, old)
}

// set sets a key. A bulk load has no old, and does not read the old value.
func (e *Engine) set(op *operation, k *mem.Key, key node.Key, v, old *mem.Value) (replaced bool) {
	c := change{k: k, key: key, v: v}
	e.schema.keys.prepareToStore(op, c.key)
	e.awaitKey(op, c.key, old != nil)
	e.prepare(op, &c)
	if e.schema.values.kind == tree.Encoded {
		defer e.entries.Tree.FreeValue(&c.value)
	}
	return e.put(op, &c, old)
}

// prepare logs a change, and readies its value. The caller frees that, if it is Encoded.
func (e *Engine) prepare(op *operation, c *change) {
	if e.schema.values.kind != tree.Encoded {
		e.logSet(op, c.key, nil, c.v)
		return
	}
	encoded := e.schema.values.encode(op, c.v)
	e.logSet(op, c.key, encoded, nil)
	c.value = e.entries.Tree.NewValue(encoded)
}

func (e *Engine) put(op *operation, c *change, old *mem.Value) (replaced bool) {
	t, fill, withRoom := &e.entries, tree.Fill(old == nil), e.withRoom(c)
	entry, isNew := t.Tree.Append(withRoom, fill), true
	if entry.Payload == nil {
		var place pending.Place
		present := t.Locate(&place, c.key)
		replaced = present.Payload != nil
		if replaced && old != nil {
			e.schema.values.load(op, &t.Tree, present, old)
		}
		entry, isNew = t.Write(&place, withRoom, fill)
	}
	e.complete(entry, isNew, c)
	return replaced
}

// withRoom returns the key in the form that makes room for its value.
func (e *Engine) withRoom(c *change) node.Key {
	if e.schema.values.kind == tree.Encoded {
		return c.key.WithRoom(c.value.Room())
	}
	return c.key
}

// complete stores the key and the value of an entry that is being written.
func (e *Engine) complete(entry tree.Entry, isNew bool, c *change) {
	if isNew {
		e.schema.keys.store(entry.Payload, c.k, c.key.Bytes)
	}
	if e.schema.values.kind == tree.Encoded {
		e.entries.Tree.StoreValue(entry, &c.value)
	} else {
		e.schema.values.store(entry, c.v)
	}
}

// Delete removes the key, and stores its value at old.
func (e *Engine) Delete(k *mem.Key, old *mem.Value) bool {
	op := operation{name: "Delete"}
	defer e.end(&op, nil)
	e.write(&op, spill.Unlimited)
	key := e.schema.keys.encode(&op, k)
	e.awaitKey(&op, key, true)
	return e.remove(&op, key, old)
}

// remove removes a key, and stores its value at old unless that is nil.
func (e *Engine) remove(op *operation, key node.Key, old *mem.Value) bool {
	var place pending.Place
	entry := e.entries.Locate(&place, key)
	if entry.Payload == nil {
		return false
	}
	if old != nil {
		e.schema.values.load(op, &e.entries.Tree, entry, old)
	}
	e.logDelete(op, key)
	e.entries.Remove(&place, key)
	return true
}

func (e *Engine) popInOperation(name string, d Direction, k *mem.Key, v *mem.Value) bool {
	op := operation{name: name}
	defer e.end(&op, nil)
	e.write(&op, spill.Unlimited)
	e.awaitFirst(&op, &tree.Gap{}, &tree.Gap{}, d)
	if e.entries.Len() == 0 {
		return false
	}
	if e.file != nil {
		e.file.MakeRoom(0)
	}
	var p tree.Path
	first := e.entries.OwnFirst(&p, d)
	e.loadFirst(&op, &first, k, v)
	if e.file != nil {
		e.logDelete(&op, first.Key(op.arena().free(), 0))
	}
	e.entries.Tree.Delete(&p)
	return true
}
