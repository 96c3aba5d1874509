package keyenc

import (
	"net/netip"
	"time"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// decodeColumns fills the zero value at base from the start of src.
//
// Like each of the cut functions that it calls, it returns what is left of src
// and whether its part was well formed. One that runs out of bytes leaves
// nothing, so the next fails too.
func decodeColumns(src string, columns []column, base *byte) (rest string, ok bool) {
	for i := range columns {
		c := &columns[i]
		p, d := mem.Add(base, c.offset), c.direction
		var v uint64
		switch c.kind {
		case kindString:
			*mem.Cast[string](p), src, ok = cutString(src, d)
		case kindBytes:
			*mem.Cast[[]byte](p), src, ok = cutBytes(src, d)
		case kindWholeString:
			*mem.Cast[string](p), src, ok = src, "", true
		case kindWholeBytes:
			*mem.Cast[[]byte](p), src, ok = []byte(src), "", true
		case kindIP:
			var ip []byte
			ip, src, ok = cutBytes(src, d)
			*mem.Cast[[]byte](p) = nilIfEmpty(ip)
		case kindWholeIP:
			*mem.Cast[[]byte](p), src, ok = nilIfEmpty([]byte(src)), "", true
		case kindCollated:
			_, src, _ = cutEscaped(src, d) // the sort key
			*mem.Cast[string](p), src, ok = cutString(src, d)
		case kindArray:
			src, ok = cutArray(mem.Slice[byte](p, c.size), src, d)
		case kindBool:
			*mem.Cast[bool](p), src, ok = cutBool(src, d)
		case kindUint:
			v, src, ok = cutUint(src, c.size, d)
			store(p, c.size, v)
		case kindInt:
			v, src, ok = cutUint(src, c.size, d)
			store(p, c.size, v^signBit(c.size))
		case kindFloat:
			v, src, ok = cutUint(src, c.size, d)
			store(p, c.size, restoreFloat(v, c.size))
		case kindTime:
			*mem.Cast[time.Time](p), src, ok = cutTime(src, d)
		case kindAddr:
			*mem.Cast[netip.Addr](p), src, ok = cutAddr(src, d)
		case kindPointer:
			var present bool
			if present, src, ok = cutBool(src, d); present {
				target := c.newTarget()
				*mem.Cast[*byte](p) = target
				src, ok = decodeColumns(src, c.target, target)
			}
		case kindTuple:
			src, ok = cutTuple(src, c, p)
		case kindList:
			*mem.Cast[sliceHeader](p), src, ok = cutList(src, c)
		}
		if !ok {
			return "", false
		}
	}
	return src, true
}

func cutBool(src string, d direction) (v bool, rest string, ok bool) {
	b, rest, ok := cutUint(src, 1, d)
	return b == 1, rest, ok && b <= 1
}

func cutArray(dst []byte, src string, d direction) (rest string, ok bool) {
	n := copy(dst, src)
	if d == descending {
		invert(dst)
	}
	return src[n:], n == len(dst)
}
