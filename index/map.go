package index

import (
	"cmp"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/method"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Map is an ordered map from K to V. The zero value is an empty in-memory map.
//
// A Map that came from a constructor, or has been written to, is a handle: a copy
// of it is the same map, as with the built-in one. For another map, use Clone.
type Map[K, V any] struct {
	e *engine.Engine // nil until the zero Map is first written to
}

// newMap allocates a map and its engine together, so that a call misses the cache once.
func newMap[K, V any]() *Map[K, V] {
	both := new(struct {
		Map[K, V]
		engine engine.Engine
	})
	both.e = &both.engine
	return &both.Map
}

// reader returns the map's engine or, for the zero Map, an empty one that answers for it.
func (m *Map[K, V]) reader() *engine.Engine {
	if m.e == nil {
		return engine.Empty(types[K, V]{})
	}
	return m.e
}

// writer returns the map's engine, after making one for the zero Map.
func (m *Map[K, V]) writer() *engine.Engine {
	if m.e == nil {
		m.e = new(engine.Engine).Start(types[K, V]{})
	}
	return m.e
}

// types tells the engine what K and V are.
type types[K, V any] struct{}

func (types[K, V]) Memories() engine.Memories {
	return engine.Memories{
		Keys: mem.Of[K]{}, Values: mem.Of[V]{}, Entries: mem.Of[engine.HeadedEntry[K, V]]{},
		WithString: mem.Of[engine.HeadedEntry[string, V]]{}, WithPointer: mem.Of[engine.HeadedEntry[K, *mem.Value]]{},
	}
}

func (types[K, V]) OwnOrder() tree.Order { return orderOf(method.Order[K]()) }

// In a program that instantiates a Map, the compiler can inline a function of the
// internal packages only if it was also inlined here. Instantiating Cursor, and
// through it Map, makes that happen.
var _ Cursor[string, int]

// New returns an empty in-memory map. For keys that are not cmp.Ordered, such as
// structs, use [Open], [NewFunc] or the zero Map.
func New[K cmp.Ordered, V any]() *Map[K, V] {
	m := newMap[K, V]()
	m.e.Start(types[K, V]{})
	return m
}

// Open returns an empty map with the given options. Close a map that has a
// MemoryBudget, to give back its memory and file before the collector would.
func Open[K, V any](opts Options[K, V]) (*Map[K, V], error) {
	if err := opts.common().validate(); err != nil {
		return nil, &Error{Op: "Open", Err: err}
	}
	m, err := open(&opts, nil)
	if err != nil {
		return nil, &Error{Op: "Open", Err: err}
	}
	return m, nil
}

// open makes a map from validated options. order is nil unless there is a comparison function.
func open[K, V any](o *Options[K, V], order tree.Order) (*Map[K, V], error) {
	m := newMap[K, V]()
	return m, m.e.Open(types[K, V]{}, o.config(order))
}

// Clone returns a map with the same entries and options. It copies no data:
// the two share each page group until one of them writes to it. Values are
// copied as by assignment. Afterwards the two may be used from different
// goroutines. Without a MemoryBudget, Clone counts as a read of m. With one it
// counts as a write, and the two share the budget and the spill file. It panics
// with ErrSpillFull when Set would.
func (m *Map[K, V]) Clone() *Map[K, V] {
	clone := newMap[K, V]()
	m.reader().CloneInto(clone.e)
	return clone
}

// Close empties the map and makes later calls fail with ErrClosed, except for
// Close, Stats and SpillErr. It does not affect clones: the memory and the file
// that they share are freed when the last is closed. A map without a budget
// needs no Close.
//
// A map in a file keeps its entries there. If Close fails, the log stays beside the file,
// and the next OpenFile recovers from it.
func (m *Map[K, V]) Close() error {
	return m.writer().Close()
}
