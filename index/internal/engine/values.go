package engine

import (
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

type valueCoder struct {
	mem.Typed[mem.Value]
	kind tree.ValueKind
	// encoding is that of Encoded values, and codec the user's, if any.
	encoding, codec valueenc.Encoding
	// text is String or Slice for Encoded values that are their own bytes.
	text reflect.Kind
}

func newValueCoder(valueType *mem.Type, codec valueenc.Encoding, budgeted bool) (c valueCoder, err error) {
	c = valueCoder{Typed: mem.Typed[mem.Value]{Type: valueType}, kind: tree.Encoded, encoding: codec, codec: codec}
	switch t := c.Reflect; {
	case budgeted && codec != nil:
	case !c.HasPointers && c.Size <= maxLeafValueBytes, !budgeted && c.Size <= maxLeafPointerValueBytes:
		c.kind = tree.Inline
	case !budgeted:
		c.kind = tree.ByPointer
	case t.Kind() == reflect.String, t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		c.text = t.Kind()
	default:
		c.encoding, err = valueenc.ForType(t)
		if err != nil {
			err = fmt.Errorf("%w, so Options.ValueCodec is needed", err)
		}
	}
	return c, err
}

// refuseLostUpdates refuses a pointer, a map or a Map that each read would copy, unless the
// caller has asked for copies: a change made through it would be lost unseen.
func (c *valueCoder) refuseLostUpdates(config *Config) error {
	kind := c.Reflect.Kind()
	if c.kind != tree.Encoded || c.codec != nil || config.CopyValues || kind != reflect.Pointer && kind != reflect.Map && !valueenc.IsNestedMap(c.Reflect) {
		return nil
	}
	return fmt.Errorf("value type %v: under a MemoryBudget each read gives a copy, so a change made through it would be lost; "+
		"store the value itself, or set Options.CopyValues and Set each value that you change", c.Reflect)
}

// load copies the value of a payload to the zero value at v.
func (c *valueCoder) load(op *operation, t *tree.Tree, payload *node.Payload, v *mem.Value) {
	switch c.kind {
	case tree.Inline:
		c.Copy(v, payload.Value())
	case tree.ByPointer:
		c.Copy(v, *mem.Cast[*mem.Value](payload))
	default:
		c.decode(op, t, mem.Cast[tree.Cell](payload), v)
	}
}

func (c *valueCoder) decode(op *operation, t *tree.Tree, cell *tree.Cell, v *mem.Value) {
	switch c.text {
	case reflect.String:
		*mem.Cast[string](v) = mem.String(t.AppendCell(nil, cell))
	case reflect.Slice:
		if !cell.IsNil() {
			*mem.Cast[[]byte](v) = t.AppendCell([]byte{}, cell)
		}
	default:
		b := op.arena()
		failOn(c.encoding.Decode(b.useOnce(t.AppendCell(b.free(), cell)), mem.Lend((*byte)(v))))
	}
}

// newCell stores an Encoded value, for an entry to take over.
func (c *valueCoder) newCell(op *operation, t *tree.Tree, v *mem.Value) tree.Cell {
	var encoded []byte
	switch c.text {
	case reflect.String:
		encoded = mem.StringBytes(*mem.Cast[string](v))
	case reflect.Slice:
		encoded = *mem.Cast[[]byte](v)
		if encoded == nil {
			return tree.NilCell()
		}
	default:
		b := op.arena()
		encoded = b.useOnce(orFail(c.encoding.Append(b.free(), mem.Lend((*byte)(v)))))
	}
	if len(encoded) > record.MaxBytes {
		fault.Fail(fmt.Errorf("value %w: %d bytes, and the limit is %d (64 MiB)", ErrTooLarge, len(encoded), record.MaxBytes))
	}
	return t.NewCell(encoded)
}

// store gives a writable entry, new or old, the value at v. For an Encoded one
// that is a Cell, which is left holding what the entry held.
func (c *valueCoder) store(e tree.Entry, isNew bool, v *mem.Value) {
	switch c.kind {
	case tree.Inline:
		c.Copy(e.Payload.Value(), v)
	case tree.ByPointer:
		*mem.Cast[*mem.Value](e.Payload) = c.Clone(v)
	default:
		stored, cell := mem.Cast[tree.Cell](e.Payload), mem.Cast[tree.Cell](v)
		if isNew {
			*stored = tree.Cell{}
		}
		*stored, *cell = *cell, *stored
	}
}
