package engine

import (
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// Where nothing locks or fails, the commonest calls take a shortcut past the operation.
// They give the address of the value, which Map copies without an indirect call.

// HasShortcuts reports whether Find may be called.
func (e *Engine) HasShortcuts() bool { return e.route >= viaShortcut }

// Find returns the address of the key's value, or nil. It reports false if the key needs an operation.
// Call it between BeginReading and EndReading.
func (e *Engine) Find(k *mem.Key) (value *mem.Value, ok bool) {
	keys, t := &e.schema.keys, &e.entries.Tree
	if keys.inHeadedLeaf {
		var room shortKey
		key, ok := keys.encodeShort(&room, k)
		if !ok {
			return nil, false
		}
		value = t.FindHeaded(nil, key).Value()
	} else {
		value = t.Find(keys.encode(nil, k)).Payload.Value()
	}
	return value, true
}

// Put returns the address of the key's value, and whether the key was present. The caller
// stores the value, and calls EndWriting. The address is nil if the map or the key needs Set.
func (e *Engine) Put(k *mem.Key) (value *mem.Value, found bool) {
	keys := &e.schema.keys
	if e.route != viaShortcut {
		return nil, false
	}
	var room shortKey
	key, ok := keys.encodeShort(&room, k)
	if !ok {
		return nil, false
	}
	if !keys.inHeadedLeaf {
		value, found = e.putCompared(key.Bytes)
		e.BeginWriting()
		return value, found
	}
	e.BeginWriting()
	entry, found := e.entries.Tree.PutHeaded(key)
	if !found {
		keys.store(entry, k, key.Bytes)
	}
	return entry.Value(), found
}

func (e *Engine) putCompared(key []byte) (value *mem.Value, found bool) {
	e.BeginWriting()
	defer e.EndWriting() // even if the comparator panics
	entry, found := e.entries.Tree.Put(node.Key{Bytes: key}, tree.Full)
	return entry.Payload.Value(), found
}

// SeekKey finds the key's entry, for Remove. It reports false if the map or the key needs Delete.
// Otherwise the caller ends with EndWriting.
func (e *Engine) SeekKey(k *mem.Key) (f tree.Found, ok bool) {
	if e.route != viaShortcut {
		return f, false
	}
	var room shortKey
	key, ok := e.schema.keys.encodeShort(&room, k)
	if !ok {
		return f, false
	}
	if e.writes.writing() { // which is not marked until a comparator can no longer panic
		panic(concurrentWrites)
	}
	f = e.entries.Tree.SeekKey(key)
	e.BeginWriting()
	return f, true
}

// Pop removes the first entry in that direction, and stores it at k and v.
func (e *Engine) Pop(name string, d Direction, k *mem.Key, v *mem.Value) bool {
	keys, t := &e.schema.keys, &e.entries.Tree
	if e.route < viaShortcut || t.Len() == 0 {
		return e.popInOperation(name, d, k, v)
	}
	e.BeginWriting()
	first, key := t.SeekEnd(d)
	if keys.holding == asWord { // which saves a call
		keys.setNumber(k, mem.Signed(key, max(keys.Size, 4)))
	} else {
		keys.load(key, k)
	}
	e.schema.values.Copy(v, first.Payload.Value())
	t.Remove(first)
	e.EndWriting()
	return true
}

// Nearest finds the first entry from the key at from on, in that direction.
func (e *Engine) Nearest(name string, from *mem.Key, d Direction, k *mem.Key, v *mem.Value) bool {
	keys, t := &e.schema.keys, &e.entries.Tree
	if e.route < viaShortcut {
		return e.nearestInOperation(name, from, d, k, v)
	}
	before := e.BeginReading()
	var (
		stored  *mem.Key
		payload *node.Payload
	)
	if keys.isNumber() {
		stored, payload = t.Nearest(node.Key{Word: keys.word(mem.Signed(from, keys.Size))}, nil, d)
	} else {
		var room shortKey
		key, ok := keys.encodeShort(&room, from)
		if !ok {
			return e.nearestInOperation(name, from, d, k, v)
		}
		stored, payload = t.Nearest(node.Key{Bytes: key.Bytes}, key.Original, d)
	}
	if stored != nil {
		keys.load(stored, k)
		e.schema.values.Copy(v, payload.Value())
	}
	e.EndReading(before)
	return stored != nil
}
