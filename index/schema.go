package index

import (
	"cmp"
	"reflect"
	"sync"

	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// schema is all that follows from a map's types and options, worked out once by
// reflection and shared by the maps that have the same ones.
type schema[K, V any] struct {
	keys     keyCoder[K]
	values   valueCoder[V]
	geometry *tree.Geometry
	// The loads at which Set and SetAll start a new leaf for an ascending key.
	setLimit, loadLimit int

	readers sync.Pool
	// empty answers reads of the zero Map, which must not change it.
	empty Map[K, V]
}

type schemaID struct {
	types     reflect.Type
	tuning    Tuning
	lineBytes int
	budgeted  bool
}

var (
	schemas sync.Map // of schemaID
	// lineBytes is a variable so that tests can simulate other processors.
	lineBytes = arch.LineSize()
)

func schemaFor[K, V any](o *Options[K, V]) (*schema[K, V], error) {
	if o.KeyCodec != nil || o.ValueCodec != nil {
		return newSchema(o)
	}
	id := schemaID{reflect.TypeFor[*schema[K, V]](), o.Tuning, lineBytes, o.MemoryBudget > 0}
	if known, ok := schemas.Load(id); ok {
		return known.(*schema[K, V]), nil
	}
	s, err := newSchema(o)
	if err == nil {
		schemas.Store(id, s)
	}
	return s, err
}

// defaultSchema returns the schema of the zero Map, or fails the operation.
func defaultSchema[K, V any]() *schema[K, V] {
	s, err := schemaFor(&Options[K, V]{})
	if err != nil {
		spill.Fail(err)
	}
	return s
}

func newSchema[K, V any](o *Options[K, V]) (*schema[K, V], error) {
	keys, err := newKeyCoder(o.KeyCodec)
	if err != nil {
		return nil, err
	}
	values, err := newValueCoder(o.ValueCodec, o.MemoryBudget > 0)
	if err != nil {
		return nil, err
	}
	g := tree.NewGeometry(tree.Spec{
		Keys: keys.kind, Values: values.kind, ValueBytes: raw.Size[V](),
		LineBytes: lineBytes, NodeLines: o.Tuning.NodeLines, GroupBytes: o.Tuning.GroupBytes,
		NoInterpolation: o.Tuning.NoInterpolation, NoPrefixSkip: o.Tuning.NoPrefixSkip, NoPrefetch: o.Tuning.NoPrefetch,
	})
	s := &schema[K, V]{
		keys: keys, values: values, geometry: g,
		setLimit: g.LoadLimit(1), loadLimit: g.LoadLimit(cmp.Or(o.Tuning.LoadFill, 1)),
	}
	s.empty.init(s, spill.NewTable(g.GroupBytes()), false)
	return s, nil
}

// plain reports whether keys and values are stored as they are, so that no
// operation runs a codec or has a limit to enforce.
func (s *schema[K, V]) plain() bool {
	return s.keys.kind != node.Slotted && s.values.kind == tree.Inline
}
