package keyenc

import (
	"reflect"
	"time"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Held describes keys that a map can hold as Go values: a copy by assignment shares
// nothing that can change, and encoding one again costs little.
type Held struct {
	// fixedBytes is the most that the columns encode to, apart from the bytes of their strings.
	fixedBytes int
	// These are offsets in the key.
	texts, times, floats32, floats64 []int
}

// Held returns how to hold the keys as Go values, or nil if they must be held encoded.
func (e *Encoding) Held() *Held {
	h := new(Held)
	if hasBlankField(e.keyType) || !h.add(e.columns, 0) {
		return nil
	}
	return h
}

func (h *Held) add(columns []column, base int) bool {
	for _, c := range columns {
		at := base + c.offset
		h.fixedBytes += c.size
		switch c.kind {
		case kindString, kindWholeString:
			h.texts = append(h.texts, at)
		case kindTime:
			h.times = append(h.times, at)
		case kindFloat:
			if c.size == 4 {
				h.floats32 = append(h.floats32, at)
			} else {
				h.floats64 = append(h.floats64, at)
			}
		case kindTuple:
			h.fixedBytes -= c.size
			for i := range c.length {
				if !h.add(c.target, at+i*c.stride) {
					return false
				}
			}
		case kindArray, kindBool, kindUint, kindInt, kindAddr:
		default:
			return false
		}
	}
	return true
}

// hasBlankField reports whether a t has a field named _ that takes room. It is no part of the key, and comes back zero.
func hasBlankField(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return hasBlankField(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if f := t.Field(i); f.Name == "_" && f.Type.Size() > 0 || hasBlankField(f.Type) {
				return true
			}
		}
	}
	return false
}

// TextBytes returns the total length of the strings in the key at k.
func (h *Held) TextBytes(k *byte) (total int) {
	for _, at := range h.texts {
		total += len(*mem.Cast[string](mem.Add(k, at)))
	}
	return total
}

// UsualBytes returns a length that the encoding of the key at k passes only if it has escapes or a zone.
func (h *Held) UsualBytes(k *byte) int { return h.fixedBytes + h.TextBytes(k) }

// Normalizes reports whether Normalize can change a key.
func (h *Held) Normalizes() bool { return len(h.times)+len(h.floats32)+len(h.floats64) > 0 }

// Normalize makes the key at k what decoding its encoding would give.
func (h *Held) Normalize(k *byte) {
	for _, at := range h.times {
		t := mem.Cast[time.Time](mem.Add(k, at))
		*t = t.UTC() // which drops the monotonic reading too
	}
	for _, at := range h.floats32 {
		normalizeFloat(mem.Add(k, at), 4)
	}
	for _, at := range h.floats64 {
		normalizeFloat(mem.Add(k, at), 8)
	}
}

func normalizeFloat(p *byte, size int) {
	store(p, size, restoreFloat(orderFloat(load(p, size), size), size))
}
