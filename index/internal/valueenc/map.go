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

func (c *mapCoder) append(dst []byte, v *byte, r room) (_ []byte, err error) {
	if *mem.Cast[*byte](v) == nil {
		return appendCount(dst, nilCount), nil
	}
	m := mem.ValueCopy(c.t, v)
	key, value := c.newEntry()
	entries := make([]encodedEntry, 0, m.Len())
	var encoded []byte
	r = r.after(len(dst))
	for entry := m.MapRange(); entry.Next(); {
		if r.needsMeasuring(encoded) {
			if c.measure(v, r.left(nil)) < 0 {
				return dst, errNoRoom
			}
			r.measured = true
		}
		key.SetIterKey(entry)
		value.SetIterValue(entry)
		start := len(encoded)
		if encoded, err = c.key.coder.append(encoded, mem.AddressOf(key), r); err != nil {
			return dst, err
		}
		keyBytes := len(encoded) - start
		if encoded, err = c.value.coder.append(encoded, mem.AddressOf(value), r); err != nil {
			return dst, err
		}
		entries = append(entries, encodedEntry{encoded[start:], keyBytes})
	}
	slices.SortFunc(entries, func(a, b encodedEntry) int { return bytes.Compare(a.bytes, b.bytes) })
	dst = appendCount(dst, len(entries))
	for i, entry := range entries {
		if i > 0 && bytes.Equal(entry.key(), entries[i-1].key()) && c.copiesAreEqual(entry.key()) {
			return dst, fmt.Errorf("two keys of a %v are stored alike, and would come back as one", c.t)
		}
		dst = append(dst, entry.bytes...)
	}
	return dst, nil
}

type encodedEntry struct {
	bytes    []byte
	keyBytes int
}

func (e encodedEntry) key() []byte { return e.bytes[:e.keyBytes] }

// copiesAreEqual reports whether two keys decoded from src are one key. Pointers and NaNs are not.
func (c *mapCoder) copiesAreEqual(src []byte) bool {
	a, b := reflect.New(c.t.Key()).Elem(), reflect.New(c.t.Key()).Elem()
	return c.key.Decode(src, mem.AddressOf(a)) == nil && c.key.Decode(src, mem.AddressOf(b)) == nil && a.Equal(b)
}

func (c *mapCoder) cut(src []byte, v *byte) ([]byte, error) {
	n, src, err := cutCount(src, &Plan{minBytes: c.key.minBytes + c.value.minBytes})
	switch {
	case n == nilCount:
		return src, err
	case n > 1 && c.key.size == 0:
		return nil, fmt.Errorf("a %v cannot have %d keys", c.t, n)
	}
	expected := n
	if c.key.outgrows(n, len(src)) || c.value.outgrows(n, len(src)) {
		expected = 0
	}
	m := reflect.MakeMapWithSize(c.t, expected)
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
