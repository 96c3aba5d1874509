package index

import (
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/spill"
)

// maxInlineValueBytes is where shifting values in a leaf costs more than the
// extra miss of keeping them outside it.
const maxInlineValueBytes = 256

type valueCoder[V any] struct {
	kind  tree.ValueKind
	codec Codec[V]
	// text is String or Slice for Encoded values that are their own bytes.
	text reflect.Kind
}

func newValueCoder[V any](codec Codec[V], budgeted bool) (valueCoder[V], error) {
	t := reflect.TypeFor[V]()
	switch {
	case budgeted && codec != nil:
		return valueCoder[V]{kind: tree.Encoded, codec: codec}, nil
	case valueenc.PointerFree(t) && t.Size() <= maxInlineValueBytes:
		return valueCoder[V]{kind: tree.Inline}, nil
	case !budgeted:
		return valueCoder[V]{kind: tree.Boxed}, nil
	case t.Kind() == reflect.String, t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return valueCoder[V]{kind: tree.Encoded, text: t.Kind()}, nil
	}
	codec, err := valueenc.For[V]()
	return valueCoder[V]{kind: tree.Encoded, codec: codec}, err
}

// load returns an entry's value.
func (c *valueCoder[V]) load(op *operation, t *tree.Tree, e tree.Entry) V {
	switch c.kind {
	case tree.Inline:
		return *raw.Cast[V](e.Payload)
	case tree.Boxed:
		return t.Box(e).(*box[V]).values[*raw.Cast[tree.BoxIndex](e.Payload)]
	default:
		return c.decode(op, t, raw.Cast[tree.Cell](e.Payload))
	}
}

// loadAll fills values from a slice of entries.
func (c *valueCoder[V]) loadAll(op *operation, t *tree.Tree, values []V, s *tree.Slice) {
	switch first := s.Entry(0); c.kind {
	case tree.Inline:
		copy(values, raw.Slice[V](first.Payload, len(values)))
	case tree.Boxed:
		boxed := t.Box(first).(*box[V]).values
		for i, index := range raw.Slice[tree.BoxIndex](first.Payload, len(values)) {
			values[i] = boxed[index]
		}
	default:
		for i := range values {
			values[i] = c.load(op, t, s.Entry(i))
		}
	}
}

func (c *valueCoder[V]) decode(op *operation, t *tree.Tree, cell *tree.Cell) (v V) {
	switch c.text {
	case reflect.String:
		*raw.Cast[string](&v) = raw.String(t.AppendCell(nil, cell))
	case reflect.Slice:
		*raw.Cast[[]byte](&v) = t.AppendCell([]byte{}, cell)
	default:
		b := op.buffer()
		return orFail(c.codec.Decode(b.lend(t.AppendCell(b.free(), cell))))
	}
	return v
}

// newCell stores an Encoded value, for an entry to take over.
func (c *valueCoder[V]) newCell(op *operation, t *tree.Tree, v V) tree.Cell {
	var encoded []byte
	switch c.text {
	case reflect.String:
		encoded = raw.StringBytes(*raw.Cast[string](&v))
	case reflect.Slice:
		encoded = *raw.Cast[[]byte](&v)
	default:
		b := op.buffer()
		encoded = b.lend(orFail(c.codec.Append(b.free(), v)))
	}
	if len(encoded) > record.MaxBytes {
		spill.Fail(fmt.Errorf("value %w: %d bytes, and the limit is %d (64 MiB)", ErrTooLarge, len(encoded), record.MaxBytes))
	}
	return t.NewCell(encoded)
}

// store gives a writable entry, new or old, the value v. For an Encoded one
// that is the cell, which is left holding what the entry held.
func (c *valueCoder[V]) store(t *tree.Tree, e tree.Entry, isNew bool, v V, cell *tree.Cell) {
	switch c.kind {
	case tree.Inline:
		*raw.Cast[V](e.Payload) = v
	case tree.Boxed:
		b, index := t.Box(e).(*box[V]), raw.Cast[tree.BoxIndex](e.Payload)
		if isNew {
			*index = b.add(v)
		} else {
			b.values[*index] = v
		}
	default:
		held := raw.Cast[tree.Cell](e.Payload)
		if isNew {
			*held = tree.Cell{}
		}
		*held, *cell = *cell, *held
	}
}
