package engine

import (
	"encoding/binary"
	"math"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/internal/wire"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// A map in a file logs its keys and values as the tree holds them. So a write encodes them once, and
// a replay needs no codec or collation. A change is noted, and room reserved for it, before it is
// made; the call's changes go to the log together, as it ends.

// verb starts a logged change.
type verb int

const (
	setKey verb = iota + 1
	setKeyToNil
	deleteKey
	clearSpan
)

// mostLoggedBytes is where a call of several changes stops logging them. It then ends with a checkpoint.
const mostLoggedBytes = 4 << 20

// loggedCall is the changes of the call that is under way.
type loggedCall struct {
	bytes   []byte
	changes int
	// unlogged means that there are others, which only a checkpoint can store.
	unlogged bool
}

func appendKey(dst []byte, key node.Key) []byte {
	return wire.AppendBytes(binary.AppendVarint(dst, key.Word), key.Bytes)
}

func appendGap(dst []byte, g *tree.Gap) []byte {
	return appendKey(wire.AppendBool(wire.AppendBool(dst, g.Set), g.After), g.Key)
}

// logSet notes a key's new value: its encoding if it is Encoded, and otherwise that at v.
func (e *Engine) logSet(op *operation, key node.Key, encoded []byte, v *mem.Value) {
	if e.file == nil {
		return
	}
	if e.schema.values.kind != tree.Encoded {
		encoded = mem.Slice[byte](v, e.schema.values.Size)
	} else if encoded == nil {
		e.file.note(op, appendKey(e.file.begin(setKeyToNil), key))
		return
	}
	e.file.note(op, wire.AppendBytes(appendKey(e.file.begin(setKey), key), encoded))
}

func (e *Engine) logDelete(op *operation, key node.Key) {
	if e.file != nil {
		e.file.note(op, appendKey(e.file.begin(deleteKey), key))
	}
}

func (e *Engine) logClear(op *operation, b *Bounds) {
	if e.file != nil {
		e.file.note(op, appendGap(appendGap(e.file.begin(clearSpan), &b.lo), &b.hi))
	}
}

func (f *file) begin(v verb) []byte { return wire.AppendCount(f.call.bytes, int(v)) }

// note takes the call's bytes, with one more change.
func (f *file) note(op *operation, bytes []byte) {
	if !op.atomic { // which reserves as it commits
		f.MakeRoom(len(bytes))
		failOn(f.Reserve(len(bytes)))
	}
	if f.call.unlogged || op.atomic && len(bytes) > mostLoggedBytes {
		f.call = loggedCall{bytes: bytes[:0], unlogged: true}
		return
	}
	f.call.bytes = bytes
	f.call.changes++
}

// prepareToCommit is the last step that can fail in a call that is able to undo its changes.
// If the log has no room, a checkpoint needs none.
func (e *Engine) prepareToCommit(unlogged bool) {
	switch f := e.file; {
	case f == nil:
	case unlogged || f.call.unlogged || f.call.changes > 0 && f.Log().Reserve(len(f.call.bytes)) != nil:
		f.call = loggedCall{}
		failOn(f.Checkpoint())
	}
}

// endCall logs the call's changes, unless it has failed and so made none.
func (f *file) endCall(succeeded bool) (r mapfile.Receipt) {
	call := f.call
	f.call = loggedCall{}
	if cap(call.bytes) <= maxPooledBytes {
		f.call.bytes = call.bytes[:0]
	}
	if !succeeded {
		f.Append(nil, 0) // which may resume background work
		return r
	}
	return f.Append(call.bytes, call.changes)
}

// loggedChange is a change that has been read. A key is the lower bound's.
type loggedChange struct {
	verb   verb
	bounds Bounds
	value  []byte
}

// replay makes the changes of some calls, and returns how many.
func (e *Engine) replay(calls []byte) (count int) {
	r := wire.Reader{Name: "the log", Rest: calls}
	op := operation{name: "OpenFile", atomic: true}
	var (
		changes [tree.BatchKeys]loggedChange
		keys    [tree.BatchKeys]node.Key
	)
	for len(r.Rest) > 0 {
		n := 0
		for ; n < len(changes) && len(r.Rest) > 0; n++ {
			changes[n] = e.schema.readChange(&r)
			keys[n] = changes[n].bounds.lo.Key
		}
		e.awaitKeys(&op, keys[:n], false)
		for i := range n {
			e.entries.Tree.Table.SetLimit(spill.Unlimited) // they were taken once
			e.redo(&op, &changes[i])
			e.entries.Trim()
		}
		count += n
	}
	return count
}

func (e *Engine) redo(op *operation, c *loggedChange) {
	switch key := c.bounds.lo.Key; c.verb {
	case clearSpan:
		e.entries.DeleteBetween(&c.bounds.lo, &c.bounds.hi)
	case deleteKey:
		e.remove(op, key, nil)
	default:
		redone := change{key: key, v: (*mem.Value)(mem.First(c.value))}
		if e.schema.values.kind == tree.Encoded {
			redone.value = e.entries.Tree.NewValue(c.value)
			defer e.entries.Tree.FreeValue(&redone.value)
		}
		e.put(op, &redone, nil)
	}
}

func (s *Schema) readChange(r *wire.Reader) (c loggedChange) {
	c.verb = verb(r.Count(int(clearSpan)))
	r.Expect(c.verb >= setKey && (c.verb != setKeyToNil || s.values.kind == tree.Encoded), "an unknown kind of change")
	if c.verb == clearSpan {
		for _, g := range [...]*tree.Gap{&c.bounds.lo, &c.bounds.hi} {
			g.Set, g.After, g.Key = r.Bool(), r.Bool(), s.readKey(r)
		}
		return c
	}
	c.bounds.lo.Key = s.readKey(r)
	r.Expect(len(c.bounds.lo.Key.Bytes) <= MaxKeyBytes, "too long a key")
	if c.verb == setKey {
		c.value = r.Bytes()
		r.Expect(len(c.value) == s.values.Size || s.values.kind == tree.Encoded && len(c.value) <= record.MaxBytes, "a value of the wrong length")
	}
	return c
}

func (s *Schema) readKey(r *wire.Reader) node.Key {
	key := node.Key{Word: r.Varint(), Bytes: r.Bytes()}
	if s.keys.isNumber() {
		r.Expect(len(key.Bytes) == 0 && (s.keys.Size == 8 || key.Word >= math.MinInt32 && key.Word <= math.MaxInt32), "a key of the wrong type")
	} else {
		r.Expect(key.Word == 0, "a key of the wrong type")
	}
	return key
}
