package engine

import (
	"fmt"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

type valueCoder struct {
	mem.Typed[mem.Value]
	kind tree.ValueKind
	// encoding is that of Encoded values, and codec the user's, if any.
	encoding, codec valueenc.Encoding
	// text is String or Slice for Encoded values that are their own bytes.
	text reflect.Kind
	// callsUser means that decoding runs a codec, or a method of the value.
	callsUser bool
}

func newValueCoder(valueType *mem.Type, codec valueenc.Encoding, budgeted bool) (c valueCoder, err error) {
	c = valueCoder{Typed: mem.Typed[mem.Value]{Type: valueType}, kind: tree.Encoded, encoding: codec, codec: codec}
	switch t := c.Reflect; {
	case budgeted && codec != nil:
		c.callsUser = true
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
		c.callsUser = err == nil && c.HasPointers && valueenc.CallsMethods(t)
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

// load copies the value of an entry to the zero value at v.
func (c *valueCoder) load(op *operation, t *tree.Tree, e tree.Entry, v *mem.Value) {
	switch c.kind {
	case tree.Inline:
		c.Copy(v, e.Payload.Value())
	case tree.ByPointer:
		c.Copy(v, *mem.Cast[*mem.Value](e.Payload))
	default:
		c.decode(op, t, e, v)
	}
}

func (c *valueCoder) decode(op *operation, t *tree.Tree, e tree.Entry, v *mem.Value) {
	switch c.text {
	case reflect.String:
		*mem.Cast[string](v) = mem.String(t.AppendValue(nil, e))
	case reflect.Slice:
		if !e.IsNil() {
			*mem.Cast[[]byte](v) = t.AppendValue([]byte{}, e)
		}
	default:
		b := op.arena()
		failOn(c.encoding.Decode(b.useOnce(t.AppendValue(b.free(), e)), mem.Lend((*byte)(v))))
	}
}

// encode returns the bytes of an Encoded value, which last until the operation ends. Only a nil slice gives nil.
func (c *valueCoder) encode(op *operation, v *mem.Value) (encoded []byte) {
	switch c.text {
	case reflect.String:
		encoded = mem.StringBytes(*mem.Cast[string](v))
	case reflect.Slice:
		encoded = *mem.Cast[[]byte](v)
	default:
		b := op.arena()
		encoded = b.keep(orFail(c.encoding.Append(b.free(), mem.Lend((*byte)(v)))))
	}
	if len(encoded) > record.MaxBytes {
		fault.Fail(fmt.Errorf("value %w: %d bytes, and the limit is %d (64 MiB)", ErrTooLarge, len(encoded), record.MaxBytes))
	}
	if encoded == nil && c.text != reflect.Slice {
		return []byte{}
	}
	return encoded
}

// store gives a writable entry the value at v, which is not Encoded.
func (c *valueCoder) store(e tree.Entry, v *mem.Value) {
	if c.kind == tree.Inline {
		c.Copy(e.Payload.Value(), v)
	} else {
		*mem.Cast[*mem.Value](e.Payload) = c.Clone(v)
	}
}
