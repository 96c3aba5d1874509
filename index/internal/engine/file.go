package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/rwlock"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/index/internal/vfs"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/internal/wire"
	"github.com/fpbtree/fpbtree/spill"
)

// MinBudgetGroups is how many groups a budget must hold.
const MinBudgetGroups = 8

// file is the part of an Engine that OpenFile adds. Clones have none.
type file struct {
	*mapfile.File
	engine *Engine
	// description is the part of a checkpoint's notes that never changes.
	description []byte
	// collation is the fingerprint of the order that the keys are in.
	collation uint64
	// inCall means that a callback is running, perhaps outside the lock.
	inCall bool
	call   loggedCall
}

func (f *file) Lock()                { f.engine.lock.Lock() }
func (f *file) Unlock()              { f.engine.lock.Unlock() }
func (f *file) Table() *spill.Table  { return &f.engine.entries.Tree.Table }
func (f *file) InCall() bool         { return f.inCall }
func (f *file) NeedsRepacking() bool { return f.engine.entries.Tree.NeedsRepacking() }
func (f *file) Repack() (ok bool)    { return f.engine.entries.Tree.Repack() }

func (f *file) BeginCheckpoint() (*spill.Checkpoint, error) {
	entries := &f.engine.entries
	entries.Tree.Changed() // which ends appending to a leaf without asking for it
	notes := binary.LittleEndian.AppendUint64(append([]byte(nil), f.description...), f.collation)
	return f.Table().BeginCheckpoint(entries.AppendRoots(notes))
}

// OpenFile makes the zero Engine the map in a file. The options are valid, and have a budget.
func (e *Engine) OpenFile(types Types, c *Config, system vfs.System, path string, fc mapfile.Config) (err error) {
	s := schemaFor(types, c)
	if s.err != nil {
		return s.err
	}
	if err := errors.Join(s.values.refuseLostUpdates(c), s.fileSchema().Check()); err != nil {
		return err
	}
	f := &file{engine: e}
	f.File, err = mapfile.Open(system, path, fc)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	e.schema, e.concurrent = s, c.Concurrent
	if f.IsNew() {
		err = fault.Catch(func() {
			e.restore(f, types, c)
			f.Create(f)
		})
		e.abandon(f)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		*e = Engine{}
		return e.OpenFile(types, c, system, path, fc)
	}
	opened := false
	defer func() {
		if !opened {
			e.abandon(f)
		}
	}()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	err = fault.Catch(func() { e.restore(f, types, c) })
	if err == nil {
		err = f.Table().Attempt(func() { f.Start(f, e.replay) })
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	e.file = f
	e.join(&family{lock: rwlock.New()})
	e.member.keep(f.File)
	if err := e.sortAgain(); err != nil {
		return fmt.Errorf("%s: sorting it by this program's collation: %w", path, err)
	}
	opened = true
	f.Lock()
	defer f.Unlock()
	f.Warm(spill.Pending)
	if f.Table().FitsBudget() {
		f.Warm(spill.Data, spill.Records)
	}
	f.Wake()
	return nil
}

// abandon gives back what an opening holds, if it goes no further.
func (e *Engine) abandon(f *file) {
	switch {
	case e.file != nil:
		e.discard()
	case e.entries.Tree.Geometry != nil:
		f.Abandon()
		_ = f.Table().Close() // the failure has been reported
	default:
		f.Abandon()
		_ = f.Data().Close() // the same
	}
}

// restore gives the engine the entries of the file's last checkpoint, or none.
func (e *Engine) restore(f *file, types Types, c *Config) {
	stored := f.Read()
	notes := wire.Reader{Name: "the file's table"}
	f.collation = e.schema.keys.collation()
	if stored != nil {
		notes.Rest = stored.Notes
		e.schema.acceptDescription(&notes)
		c.Tuning.Sizes = tree.ReadSizes(&notes, stored.GroupBytes())
		e.schema, f.collation = newSchema(types, c), notes.Uint64()
	}
	g := e.schema.geometry
	if least := int64(g.GroupBytes()) * MinBudgetGroups; c.Budget.MemoryBytes < least {
		fault.Fail(fmt.Errorf("MemoryBudget is %d; the file's groups need at least %d", c.Budget.MemoryBytes, least))
	}
	f.description = g.AppendSizes(e.schema.description())
	e.entries.InitBudgeted(g, spill.OpenLasting(f.Data(), g.GroupBytes(), c.Budget), true)
	if stored == nil {
		return
	}
	e.entries.Tree.RestoreTable(stored)
	e.warm(spill.Routing)
	e.entries.ReadRoots(&notes)
	if f.NeedsReplay() {
		e.warm(spill.Pending)
	}
}

func (e *Engine) warm(class spill.Class) {
	var fetch spill.Fetch
	for w := (spill.Warming{Class: class}); e.entries.Tree.Table.Warm(&w, &fetch); {
		fetch.Wait()
	}
}

func (s *Schema) description() []byte {
	return wire.AppendBytes(orFail(s.fileSchema().AppendDescription(nil)), []byte(s.layout()))
}

func (s *Schema) acceptDescription(r *wire.Reader) {
	failOn(s.fileSchema().AcceptDescription(r))
	if stored, own := string(r.Bytes()), s.layout(); stored != own {
		fault.Fail(fmt.Errorf("%w: its entries are laid out as %.1000q, and this program's as %.1000q; "+
			"Save it from a program that can open it, and Load that", savefile.ErrFormat, stored, own))
	}
}

// layout describes what, beyond their types, decides the bytes of entries.
func (s *Schema) layout() string {
	order, keys, values := "little-endian", "codec", "encoded"
	if binary.NativeEndian.Uint16([]byte{0, 1}) == 1 {
		order = "big-endian"
	}
	if s.keys.plan != nil {
		keys = s.keys.plan.Columns()
	}
	if s.values.codec == nil && !s.values.HasPointers {
		values = mem.Layout(s.values.Reflect)
	}
	return order + ", " + keys + ", " + values
}

func (c *keyCoder) collation() uint64 {
	if c.plan == nil {
		return 0
	}
	return c.plan.Fingerprint()
}

// sortAgain puts keys that another collation has sorted in this one's order.
func (e *Engine) sortAgain() error {
	const name = "OpenFile"
	f, stored, own := e.file, e.file.collation, e.schema.keys.collation()
	if stored == own {
		return nil
	}
	err := e.replace(name, func(_ savefile.Schema, take func(savefile.Batch) error) (err error) {
		unread := e.eachBatch(name, func(b savefile.Batch) bool {
			err = take(b)
			return err == nil
		})
		f.collation = own
		return errors.Join(err, errors.Unwrap(unread))
	})
	if err != nil {
		f.collation = stored
	}
	return errors.Unwrap(err)
}

// Sync returns once every earlier write is durable.
func (e *Engine) Sync() error {
	if e.file == nil {
		return nil
	}
	if err := e.checkUsable("Sync"); err != nil {
		return err
	}
	return failed("Sync", e.file.Log().SyncAll())
}

// SyncBulk ends a bulk load, whose writes have not waited for a sync each.
func (e *Engine) SyncBulk() error {
	if e.file == nil || e.file.Interval > 0 {
		return nil
	}
	return failed("SetAll", e.file.Log().SyncAll())
}
