package keyenc

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"net/netip"
	"reflect"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// MaxHeldBytes is where shifting keys in a leaf costs more than the extra miss of keeping them outside it.
const MaxHeldBytes = 128

// Held describes keys that a map can hold as Go values: a copy by assignment shares
// nothing that can change, and encoding one again costs little.
type Held struct {
	*Encoding
	// flat is the columns, with those of arrays written out.
	flat []column
	// These are offsets in the key.
	texts, times, floats32, floats64 []int
}

// Held returns how to hold the keys as Go values, or nil if they must be held encoded.
func (e *Encoding) Held() *Held {
	h := &Held{Encoding: e}
	if e.keyType.Size() > MaxHeldBytes || hasBlankField(e.keyType) || !h.add(e.columns, 0) {
		return nil
	}
	return h
}

func (h *Held) add(columns []column, base int) bool {
	for _, c := range columns {
		at := base + c.offset
		if c.kind != kindTuple {
			c.offset = at
			h.flat = append(h.flat, c)
		}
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

// Append is that of the Encoding, but quicker.
func (h *Held) Append(dst []byte, k *byte) []byte {
	if short, ok := h.AppendWithin(dst, k); ok {
		return short
	}
	return h.Encoding.Append(dst, k)
}

// AppendWithin is Append, but reports false if the key may not fit dst's capacity.
// It writes the commonest columns itself, since that is a tenth of a lookup.
func (h *Held) AppendWithin(dst []byte, k *byte) (appended []byte, ok bool) {
	const timeBytes = 12
	for i := range h.flat {
		c, at := &h.flat[i], len(dst)
		p, mask := mem.Add(k, c.offset), -uint64(c.direction&1)
		if c.kind == kindInt {
			mask ^= 1 << 63
		}
		switch room := cap(dst) - at; {
		case room < timeBytes:
			return nil, false
		case c.kind == kindInt || c.kind == kindUint:
			binary.BigEndian.PutUint64(dst[at:at+8], load(p, c.size)<<((64-8*c.size)&63)^mask)
			dst = dst[:at+c.size]
		case c.kind == kindTime:
			seconds, nanoseconds := orderTime(*mem.Cast[time.Time](p))
			dst = dst[:at+timeBytes]
			binary.BigEndian.PutUint64(dst[at:], seconds^mask)
			binary.BigEndian.PutUint32(dst[at+8:], nanoseconds^uint32(mask))
		case c.kind == kindString && len(*mem.Cast[string](p)) >= min(room, MaxBytes):
			return nil, false
		case c.kind == kindString && c.direction == ascending:
			dst = appendText(dst, *mem.Cast[string](p))
		default:
			dst = appendColumns(dst, h.flat[i:i+1], k, MaxBytes)
		}
	}
	return dst, len(dst) <= MaxBytes
}

// Compare orders two keys as bytes.Compare orders their encodings, in a fraction of the time. The first is normalised.
func (h *Held) Compare(a, b *byte) int {
	for i := range h.flat {
		c := &h.flat[i]
		x, y, order := mem.Add(a, c.offset), mem.Add(b, c.offset), 0
		switch c.kind {
		case kindString, kindWholeString:
			order = strings.Compare(*mem.Cast[string](x), *mem.Cast[string](y))
		case kindArray:
			order = bytes.Compare(mem.Slice[byte](x, c.size), mem.Slice[byte](y, c.size))
		case kindInt:
			order = cmp.Compare(mem.Signed((*mem.Key)(x), c.size), mem.Signed((*mem.Key)(y), c.size))
		case kindFloat:
			order = cmp.Compare(floatOrder(x, c.size), floatOrder(y, c.size))
		case kindTime:
			order = mem.Cast[time.Time](x).Compare(*mem.Cast[time.Time](y))
		case kindAddr:
			order = mem.Cast[netip.Addr](x).Compare(*mem.Cast[netip.Addr](y))
		default:
			order = cmp.Compare(load(x, c.size), load(y, c.size))
		}
		if order != 0 {
			if c.direction == descending {
				return -order
			}
			return order
		}
	}
	return 0
}

// TextBytes returns the total length of the strings in the key at k.
func (h *Held) TextBytes(k *byte) (total int) {
	for _, at := range h.texts {
		total += len(*mem.Cast[string](mem.Add(k, at)))
	}
	return total
}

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

// floatOrder is orderFloat of the float at p, with no bits beyond its size.
func floatOrder(p *byte, size int) uint64 {
	return orderFloat(load(p, size), size) & (2*signBit(size) - 1)
}

func normalizeFloat(p *byte, size int) { store(p, size, restoreFloat(floatOrder(p, size), size)) }
