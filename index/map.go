package index

import (
	"cmp"
	"fmt"
	"os"
	"runtime"

	"github.com/fpbtree/fpbtree/index/internal/rwlock"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/spill"
)

// Map is an ordered map from K to V. The zero value is an empty in-memory map.
// A Map must not be copied; see Clone.
type Map[K, V any] struct {
	_      noCopy
	core   *core
	schema *schema[K, V]
	route  route
}

// core is the part of a map that its cleanup needs, and so cannot refer to the Map.
type core struct {
	tree.Tree
	// lock is a Concurrent map's own. A budgeted map shares one with its clones,
	// since one may spill a group that another is reading. Others have none.
	lock       *rwlock.Lock
	cleanup    runtime.Cleanup
	concurrent bool
	closed     bool
}

// route says which calls can skip the work of an operation. Only maps of plain
// keys and values have a shorter route than viaOperation.
type route uint8

const (
	viaOperation route = iota
	viaLock            // Concurrent, no budget: reads need only the lock
	directIfHot        // a budget, no lock: reads need nothing until a group spills
	direct             // nothing can fail
)

func (m *Map[K, V]) readsDirectly() bool {
	return m.route == direct || m.route == directIfHot && !m.core.Table.HasCold()
}

// noCopy makes go vet report copies.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// New returns an empty in-memory map.
func New[K cmp.Ordered, V any]() *Map[K, V] { return new(Map[K, V]) }

// Open returns an empty map with the given options. Close a map that has a
// MemoryBudget, to give back its memory and file before the collector would.
func Open[K, V any](opts Options[K, V]) (*Map[K, V], error) {
	if err := opts.validate(); err != nil {
		return nil, &Error{"Open", err}
	}
	m, err := open(&opts)
	if err != nil {
		return nil, &Error{"Open", err}
	}
	return m, nil
}

func open[K, V any](o *Options[K, V]) (*Map[K, V], error) {
	s, err := schemaFor(o)
	if err != nil {
		return nil, err
	}
	table := spill.NewTable(s.geometry.GroupBytes())
	if o.MemoryBudget > 0 {
		budget := spill.Budget{MemoryBytes: o.MemoryBudget, FileBytes: o.MaxSpillBytes, Dir: cmp.Or(o.SpillDir, os.TempDir())}
		if table, err = spill.OpenTable(s.geometry.GroupBytes(), budget); err != nil {
			return nil, fmt.Errorf("SpillDir %q must be a directory that can be written: %w", budget.Dir, err)
		}
	}
	m := new(Map[K, V])
	m.init(s, table, o.Concurrent)
	return m, nil
}

func (m *Map[K, V]) init(s *schema[K, V], table spill.Table, concurrent bool) {
	c := &core{concurrent: concurrent}
	c.Init(s.geometry, table, newBox[V], concurrent)
	if concurrent {
		c.lock = rwlock.New()
	}
	m.adopt(s, c)
}

func (m *Map[K, V]) adopt(s *schema[K, V], c *core) {
	m.schema, m.core = s, c
	budgeted := c.Table.Budgeted()
	switch {
	case !s.plain(), c.lock != nil && budgeted:
	case c.lock != nil:
		m.route = viaLock
	case budgeted:
		m.route = directIfHot
	default:
		m.route = direct
	}
	if budgeted {
		c.cleanup = runtime.AddCleanup(m, (*core).abandon, c)
	}
}

// abandon closes a budgeted map that has become unreachable.
func (c *core) abandon() {
	if c.lock != nil {
		c.lock.Lock()
		defer c.lock.Unlock()
	}
	_ = c.Table.Close() // nobody is left to tell
}

// Clone returns a map with the same entries and options. It copies no data:
// the two share each page group until one of them writes to it. Values are
// copied as by assignment. Clone counts as a write to m; afterwards the two may
// be used from different goroutines. They share one budget and one spill file.
func (m *Map[K, V]) Clone() *Map[K, V] {
	clone, crowded := m.clone()
	if crowded { // with no lock held, so that dropped clones' cleanups can run
		runtime.GC()
		runtime.Gosched()
	}
	return clone
}

func (m *Map[K, V]) clone() (clone *Map[K, V], crowded bool) {
	op := operation{name: "Clone"}
	defer m.end(&op, nil)
	m.write(&op)
	c := &core{concurrent: m.core.concurrent}
	m.core.CloneInto(&c.Tree)
	if c.Table.Budgeted() {
		if m.core.lock == nil {
			m.core.lock, m.route = rwlock.New(), viaOperation
			m.core.lock.Lock() // for end to unlock
		}
		c.lock = m.core.lock
	} else if c.concurrent {
		c.lock = rwlock.New()
	}
	clone = new(Map[K, V])
	clone.adopt(m.schema, c)
	return clone, c.Table.Crowded()
}

// Close empties the map and makes later calls fail with ErrClosed, but for
// Close, Stats and SpillErr. It does not affect clones; the memory and the file
// that they share go with the last of them. A map without a budget needs no Close.
func (m *Map[K, V]) Close() (err error) {
	op := operation{name: "Close"}
	defer m.end(&op, &err)
	if m.core == nil {
		m.core = new(core)
	}
	m.writeLock(&op)
	c := m.core
	if c.closed {
		return nil
	}
	if c.closed = true; c.lock == nil {
		m.route = viaOperation
	}
	c.cleanup.Stop()
	if c.Geometry != nil {
		c.Clear()
	}
	if err := c.Table.Close(); err != nil {
		spill.Fail(err)
	}
	return nil
}
