package engine

import (
	"io"

	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/index/internal/tree"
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
	fresh, err := e.privateClone(name)
	if err != nil {
		return err
	}
	defer fresh.discard()
	fresh.Clear(&Bounds{})
	if err := from(e.schema.fileSchema(), func(b savefile.Batch) error { return fresh.putAll(name, b) }); err != nil {
		return failed(name, err)
	}
	op := operation{name: name}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	e.entries.Swap(&fresh.entries)
	if e.member != nil {
		e.member.table, fresh.member.table = &e.entries.Tree.Table, &fresh.entries.Tree.Table
	}
	return nil
}

// putAll is Load of each entry of a batch, up to the first error.
func (e *Engine) putAll(name string, b savefile.Batch) (err error) {
	op := operation{name: name}
	defer e.end(&op, &err)
	e.write(&op, spill.Strict)
	keys, values := &e.schema.keys, &e.schema.values
	plain := keys.isNumber() && values.kind == tree.Inline
	for i := range b.Len {
		k, v := keys.At(b.Keys, i), values.At(b.Values, i)
		if plain {
			if value := e.entries.Tree.TryAppendWord(keys.word(mem.Signed(k, keys.Size))); value != nil {
				values.Copy(value, v)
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
		e.encodeAndPut(&op, k, v, nil)
	}
	return nil
}
