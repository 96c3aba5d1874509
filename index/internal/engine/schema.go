package engine

import (
	"sync"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

// Config is a map's options.
type Config struct {
	// Budget has no MemoryBytes for a map that stays in memory.
	Budget     spill.Budget
	Concurrent bool
	CopyValues bool
	// Order, if set, compares the keys, or pointers to them where ComparedByPointer says so.
	Order                tree.Order
	KeyCodec, ValueCodec valueenc.Encoding
	// Tuning has the fields of a Spec that do not follow from the types.
	Tuning tree.Spec
}

// Schema is all that follows from a map's types and options, worked out once by
// reflection and shared by the maps that have the same ones.
type Schema struct {
	keys     keyCoder
	values   valueCoder
	geometry *tree.Geometry
	// ownOrder is set if a method of the key type orders the keys.
	ownOrder tree.Order
	// route is that of a map that is not Concurrent.
	route route
	// mostInBatch is how many entries a reader copies at once.
	mostInBatch int
	// err says why the types cannot be used.
	err error

	// id is set in a schema that is shared, and isDefault in that of the zero Map.
	id        schemaID
	isDefault bool

	batches      sync.Pool // of *batchMemory
	transactions sync.Pool // of *Transaction
	// empty answers reads of the zero Map, which must not change it.
	empty Engine
}

type schemaID struct {
	types              Types
	tuning             tree.Spec
	budgeted, compared bool
}

var (
	schemas sync.Map // by schemaID
	// recentSchemas spares most new maps the hashing of a schemaID.
	recentSchemas [256]atomic.Pointer[Schema]
)

func recentSchema(types Types) *atomic.Pointer[Schema] {
	return &recentSchemas[mem.DynamicType(&types)>>3%uintptr(len(recentSchemas))]
}

// defaultSchema returns the schema of the zero Map.
func defaultSchema(types Types) *Schema {
	if s := recentSchema(types).Load(); s != nil && s.isDefault && mem.DynamicType(&s.id.types) == mem.DynamicType(&types) {
		return s
	}
	return schemaFor(types, &Config{Tuning: defaultTuning})
}

var defaultTuning = tree.Spec{LineBytes: arch.LineSize()}

func schemaFor(types Types, c *Config) *Schema {
	if c.KeyCodec != nil || c.ValueCodec != nil {
		return newSchema(types, c)
	}
	id, recent := schemaID{types, c.Tuning, c.Budget.MemoryBytes > 0, c.Order != nil}, recentSchema(types)
	if s := recent.Load(); s != nil && s.id == id {
		return s
	}
	known, ok := schemas.Load(id)
	if !ok {
		s := newSchema(types, c)
		s.id, s.isDefault = id, id == schemaID{types: types, tuning: defaultTuning}
		known, _ = schemas.LoadOrStore(id, s)
	}
	recent.Store(known.(*Schema))
	return known.(*Schema)
}

func newSchema(types Types, c *Config) *Schema {
	s, budgeted := new(Schema), c.Budget.MemoryBytes > 0
	s.empty.schema, s.empty.route = s, viaOperation
	memories := types.Memories()
	if c.Order == nil && c.KeyCodec == nil && !budgeted {
		s.ownOrder = types.OwnOrder()
	}
	s.keys, s.err = newKeyCoder(mem.NewType(memories.Keys), c.KeyCodec, c.Order != nil || s.ownOrder != nil)
	if s.err == nil {
		s.values, s.err = newValueCoder(mem.NewType(memories.Values), c.ValueCodec, budgeted)
	}
	if s.err != nil {
		s.empty.closed = true
		return s
	}
	s.mostInBatch = maxBatchBytes/(s.keys.Size+s.values.Size+1) + 1
	spec := c.Tuning
	spec.Budgeted = budgeted
	if s.values.kind == tree.Encoded && s.keys.isNumber() { // only a slotted leaf has room for values of any length
		s.keys.form, s.keys.flip, s.keys.magnitude = plannedKey, 0, 0
	}
	s.keys.chooseHolding(budgeted)
	s.describe(&spec, memories)
	s.geometry, s.route = tree.NewGeometry(spec), s.shortestRoute(budgeted)
	if !budgeted {
		s.empty.entries.Tree.Init(s.geometry, s.ownOrder, false)
	}
	return s
}

func (s *Schema) shortestRoute(budgeted bool) route {
	plain := s.keys.isNumber() && s.values.kind == tree.Inline
	switch {
	case budgeted && plain:
		return viaWordsIfHot
	case budgeted, s.values.kind != tree.Inline, s.keys.form == largeKey, s.keys.form == codecKey, s.keys.form == plannedKey && s.keys.holding != asItself:
		return viaOperation
	case plain:
		return viaWords
	default:
		return viaShortcut
	}
}
