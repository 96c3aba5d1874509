package keyenc

import (
	"net/netip"
	"time"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// appendColumns appends the columns of the value at base. It makes no indirect
// call and recurs only through itself, so the compiler can see that neither dst
// nor the value escapes.
func appendColumns(dst []byte, columns []column, base *byte) []byte {
	for i := range columns {
		c := &columns[i]
		if c.kind == kindString && c.direction == ascending && !c.open {
			// The commonest column skips the switch, and an empty one the call.
			if s := *mem.Cast[string](mem.Add(base, c.offset)); s != "" {
				dst = appendText(dst, s)
			} else {
				dst = append(dst, textEnd)
			}
			continue
		}
		p, start := mem.Add(base, c.offset), len(dst)
		switch c.kind {
		case kindString:
			dst = appendText(dst, *mem.Cast[string](p))
		case kindBytes:
			dst = appendText(dst, mem.String(*mem.Cast[[]byte](p)))
		case kindWholeString:
			return append(dst, *mem.Cast[string](p)...)
		case kindWholeBytes:
			return append(dst, *mem.Cast[[]byte](p)...)
		case kindCollated:
			dst = c.collation.append(dst, *mem.Cast[string](p))
		case kindArray:
			dst = append(dst, mem.Slice[byte](p, c.size)...)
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
				dst = appendColumns(append(dst, markPresent^byte(c.direction)), c.target, target)
				continue // the target's columns have directions of their own
			}
			dst = append(dst, markNull)
		case kindTuple:
			for n := range c.length {
				dst = appendColumns(dst, c.target, mem.Add(p, n*c.stride))
			}
			continue // as do the elements'
		case kindList:
			list := mem.Cast[sliceHeader](p)
			for n := range list.length {
				dst = append(dst, markElement^byte(c.direction))
				dst = appendColumns(dst, c.target, mem.Add(list.first, n*c.stride))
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
