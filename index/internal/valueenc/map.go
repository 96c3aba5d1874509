package valueenc

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// A mapCoder stores a built-in map. Its entries are sorted by their bytes, so
// that equal maps have equal encodings.
type mapCoder struct {
	t          reflect.Type
	key, value *Plan
}

// newEntry returns variables for a key and a value.
func (c *mapCoder) newEntry() (key, value reflect.Value) {
	return reflect.New(c.t.Key()).Elem(), reflect.New(c.t.Elem()).Elem()
}

func (c *mapCoder) append(dst []byte, v *byte) (_ []byte, err error) {
	if *mem.Cast[*byte](v) == nil {
		return appendCount(dst, nilCount), nil
	}
	m := mem.ValueCopy(c.t, v)
	key, value := c.newEntry()
	entries := make([][]byte, 0, m.Len())
	var encoded []byte
	for entry := m.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		start := len(encoded)
		if encoded, err = c.key.Append(encoded, mem.AddressOf(key)); err != nil {
			return dst, err
		}
		if encoded, err = c.value.Append(encoded, mem.AddressOf(value)); err != nil {
			return dst, err
		}
		entries = append(entries, encoded[start:])
	}
	slices.SortFunc(entries, bytes.Compare)
	dst = appendCount(dst, len(entries))
	for _, entry := range entries {
		dst = append(dst, entry...)
	}
	return dst, nil
}

func (c *mapCoder) cut(src []byte, v *byte) ([]byte, error) {
	n, src, err := cutCount(src, &Plan{minBytes: c.key.minBytes + c.value.minBytes})
	switch {
	case n == nilCount:
		return src, err
	case n > 1 && c.key.size == 0:
		return nil, fmt.Errorf("a %v cannot have %d keys", c.t, n)
	}
	m := reflect.MakeMapWithSize(c.t, n)
	mem.ValueAt(c.t, v).Set(m)
	if n == 0 {
		return src, nil // one byte must not cost an entry's variables, which may be large
	}
	key, value := c.newEntry()
	for range n {
		if src, err = c.key.coder.cut(src, mem.AddressOf(key)); err != nil {
			return nil, err
		}
		if src, err = c.value.coder.cut(src, mem.AddressOf(value)); err != nil {
			return nil, err
		}
		m.SetMapIndex(key, value)
		key.SetZero()
		value.SetZero()
	}
	return src, nil
}
