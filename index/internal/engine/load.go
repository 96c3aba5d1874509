package engine

import (
	"errors"
	"fmt"
	"io"

	"github.com/fpbtree/fpbtree/index/internal/maptext"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// source gives the batches of a saved map to take.
type source func(schema savefile.Schema, take func(savefile.Batch) error) error

// ReadFrom replaces the entries with those of one saved map.
func (e *Engine) ReadFrom(from io.Reader) (read int64, err error) {
	err = e.replace("ReadFrom", func(schema savefile.Schema, take func(savefile.Batch) error) (err error) {
		read, err = savefile.Read(from, schema, take)
		return err
	})
	return read, err
}

// LoadFile is ReadFrom a file, which must hold nothing else.
func (e *Engine) LoadFile(path string) error {
	return e.replace("Load", func(schema savefile.Schema, take func(savefile.Batch) error) error {
		return savefile.Load(path, schema, take)
	})
}

// UnmarshalBinary is LoadFile of a file in memory.
func (e *Engine) UnmarshalBinary(data []byte) error {
	return e.replace("UnmarshalBinary", func(schema savefile.Schema, take func(savefile.Batch) error) error {
		return savefile.Unmarshal(data, schema, take)
	})
}

// replace loads into an emptied clone, which shares the budget, and takes that
// clone's entries only once all has gone well.
func (e *Engine) replace(name string, from source) (err error) {
	fresh, err := e.emptiedClone(name)
	if err != nil {
		return err
	}
	defer fresh.discard()
	if err := from(e.schema.fileSchema(), func(b savefile.Batch) error { return errors.Unwrap(fresh.putDistinct(name, b)) }); err != nil {
		return failed(name, err)
	}
	op := operation{name: name}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	e.takeEntries(fresh)
	return nil
}

// takeEntries is swapEntries for good: in a file, durably or not at all.
func (e *Engine) takeEntries(clone *Engine) {
	e.swapEntries(clone)
	if err := fault.Catch(func() { e.prepareToCommit(true) }); err != nil {
		e.swapEntries(clone)
		fault.Fail(err)
	}
}

func (e *Engine) emptiedClone(name string) (*Engine, error) {
	clone, err := e.privateClone(name)
	if err == nil {
		clone.Clear(&Bounds{})
	}
	return clone, err
}

func (e *Engine) swapEntries(clone *Engine) {
	e.entries.Swap(&clone.entries)
	if e.member != nil {
		e.member.table, clone.member.table = &e.entries.Tree.Table, &clone.entries.Tree.Table
	}
}

// add sets all the entries of a batch, whose keys must be distinct, or none.
func (e *Engine) add(name string, b savefile.Batch) error {
	if done, err := e.addIfEmpty(name, b); done || err != nil {
		return err
	}
	return e.putOrUndo(name, b)
}

// addIfEmpty tries the entries in a map of their own. If e is empty, it takes that map.
func (e *Engine) addIfEmpty(name string, b savefile.Batch) (done bool, err error) {
	fresh, err := e.emptiedClone(name)
	if err != nil {
		return false, err
	}
	defer fresh.discard()
	if err := fresh.putDistinct(name, b); err != nil {
		return false, err
	}
	fresh.Get(name, (*mem.Key)(b.Keys), nil, &err) // or a lone key would get in without being compared
	if err != nil {
		return false, err
	}
	op := operation{name: name}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	if e.entries.Len() > 0 {
		return false, nil
	}
	e.takeEntries(fresh)
	return true, nil
}

// putOrUndo sets the entries in one write, so that undoing it loses no other writer's.
func (e *Engine) putOrUndo(name string, b savefile.Batch) (err error) {
	before, cloned, done := new(Engine), false, false
	defer func() {
		if cloned {
			before.discard() // takes the lock, so it comes after the operation
		}
	}()
	op := operation{name: name}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	e.copyInto(before)
	cloned = true
	defer func() {
		if !done {
			e.swapEntries(before)
		}
	}()
	e.putEach(&op, b, func(*mem.Key) {})
	e.prepareToCommit(true)
	done = true
	return nil
}

// putDistinct sets the entries of a batch, and fails at a key that is already there.
func (e *Engine) putDistinct(name string, b savefile.Batch) (err error) {
	op := operation{name: name}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	e.putEach(&op, b, func(k *mem.Key) {
		fault.Fail(fmt.Errorf("%w: key %s is the same as an earlier one in this map's order, so an entry would be lost",
			savefile.ErrFormat, maptext.Quote(e.schema.keys.Reflect, (*byte)(k))))
	})
	return nil
}

// putEach sets the entries of a batch, and reports each key whose value it has replaced.
func (e *Engine) putEach(op *operation, b savefile.Batch, replaced func(k *mem.Key)) {
	keys, values := &e.schema.keys, &e.schema.values
	op.atomic = true
	plain := keys.isNumber() && values.kind == tree.Inline
	for i := range b.Len {
		k, v := keys.At((*mem.Key)(b.Keys), i), values.At((*mem.Value)(b.Values), i)
		if plain {
			if payload := e.entries.Tree.TryAppendWord(keys.word(mem.Signed(k, keys.Size))); payload != nil {
				values.Copy(payload.Value(), v)
				continue
			}
		}
		if op.scratch != nil {
			op.scratch.kept = op.scratch.kept[:0]
		}
		e.entries.Trim()
		if e.member != nil {
			e.entries.Tree.Table.SetLimit(spill.Strict)
		}
		if e.encodeAndPut(op, k, v, nil) {
			replaced(k)
		}
	}
}
