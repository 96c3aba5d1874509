package keyenc

import (
	"net/netip"
	"time"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// MaxBytes is the length of the longest encoding that a map stores. A longer one
// is cut short, and only its first MaxBytes+1 bytes are sure to be right. That is
// enough to place it among those.
const MaxBytes = 32 << 10

// clip cuts off the part of a column that can only lie past the end of a key.
func clip(s string) string { return s[:min(len(s), MaxBytes+1)] }

// appendKey appends the columns of the key at k, or the start of them if they exceed MaxBytes.
func appendKey(dst []byte, columns []column, k *byte) []byte {
	return appendColumns(dst, columns, k, len(dst)+MaxBytes+1)
}

// appendColumns appends the columns of the value at base. It leaves out what it
// can of the bytes from dst[end] on, so those mean nothing.
//
// It makes no indirect call and recurs only through itself, so the compiler can
// see that neither dst nor the value escapes.
func appendColumns(dst []byte, columns []column, base *byte, end int) []byte {
	for i := range columns {
		c := &columns[i]
		if c.kind == kindString && c.direction == ascending && !c.open {
			// The commonest column skips the switch, and an empty one the call.
			if s := *mem.Cast[string](mem.Add(base, c.offset)); s != "" {
				dst = appendText(dst, clip(s))
			} else {
				dst = append(dst, textEnd)
			}
			continue
		}
		p, start := mem.Add(base, c.offset), len(dst)
		switch c.kind {
		case kindString:
			dst = appendText(dst, clip(*mem.Cast[string](p)))
		case kindBytes:
			dst = appendText(dst, clip(mem.String(*mem.Cast[[]byte](p))))
		case kindIP:
			var room [ipv6Len]byte
			dst = appendText(dst, clip(mem.String(longIP(&room, *mem.Cast[[]byte](p)))))
		case kindWholeString:
			return append(dst, clip(*mem.Cast[string](p))...)
		case kindWholeBytes:
			return append(dst, clip(mem.String(*mem.Cast[[]byte](p)))...)
		case kindWholeIP:
			var room [ipv6Len]byte
			return append(dst, clip(mem.String(longIP(&room, *mem.Cast[[]byte](p))))...)
		case kindCollated:
			dst = c.collation.append(dst, *mem.Cast[string](p))
		case kindArray:
			dst = append(dst, clip(mem.String(mem.Slice[byte](p, c.size)))...)
		case kindBool, kindUint:
			dst = appendUint(dst, load(p, c.size), c.size)
		case kindInt:
			dst = appendUint(dst, load(p, c.size)^signBit(c.size), c.size)
		case kindFloat:
			dst = appendUint(dst, orderFloat(load(p, c.size), c.size), c.size)
		case kindTime:
			dst = appendTime(dst, *mem.Cast[time.Time](p))
		case kindAddr:
			dst = appendAddr(dst, *mem.Cast[netip.Addr](p))
		case kindPointer:
			if target := *mem.Cast[*byte](p); target != nil {
				dst = appendColumns(append(dst, markPresent^byte(c.direction)), c.target, target, end)
				continue // the target's columns have directions of their own
			}
			dst = append(dst, markNull)
		case kindTuple:
			for n := 0; n < c.length && len(dst) < end; n++ {
				dst = appendColumns(dst, c.target, mem.Add(p, n*c.stride), end)
			}
			continue // as do the elements'
		case kindList:
			list := mem.Cast[sliceHeader](p)
			for n := 0; n < list.length && len(dst) < end; n++ {
				dst = append(dst, markElement^byte(c.direction))
				dst = appendColumns(dst, c.target, mem.Add(list.first, n*c.stride), end)
			}
			if !c.open {
				dst = append(dst, markEnd^byte(c.direction))
			}
			continue
		}
		if c.open {
			dst = dst[:len(dst)-1]
		}
		if c.direction == descending {
			invert(dst[start:])
		}
	}
	return dst
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}
