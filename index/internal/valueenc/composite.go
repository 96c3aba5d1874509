package valueenc

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// A structCoder stores fields one after another, without padding.
type structCoder []fieldCoder

type fieldCoder struct {
	offset int
	coder  coder
}

// copies reports whether the field is stored as size bytes of its memory.
func (f fieldCoder) copies(size int) bool {
	n, ok := f.coder.(verbatim)
	return ok && int(n) == size
}

// with adds a field. Verbatim fields that touch become one copy.
func (c structCoder) with(offset int, field *Plan) structCoder {
	if field.minBytes == 0 {
		return c
	}
	if len(c) > 0 && field.verbatim {
		if last := &c[len(c)-1]; last.copies(offset - last.offset) {
			last.coder = verbatim(offset - last.offset + field.size)
			return c
		}
	}
	return append(c, fieldCoder{offset, field.coder})
}

func (c structCoder) append(dst []byte, v *byte, r room) (_ []byte, err error) {
	for i := 0; i < len(c) && err == nil; i++ {
		dst, err = c[i].coder.append(dst, mem.Add(v, c[i].offset), r)
	}
	return dst, err
}

func (c structCoder) cut(src []byte, v *byte) (_ []byte, err error) {
	for i := 0; i < len(c) && err == nil; i++ {
		src, err = c[i].coder.cut(src, mem.Add(v, c[i].offset))
	}
	return src, err
}

type arrayCoder struct {
	elem *Plan
	n    int
}

func (c *arrayCoder) append(dst []byte, v *byte, r room) ([]byte, error) {
	return c.elem.appendArray(dst, v, c.n, r)
}

func (c *arrayCoder) cut(src []byte, v *byte) ([]byte, error) { return c.elem.CutArray(src, v, c.n) }

// A pointerCoder stores whether there is a target, and then the target.
type pointerCoder struct {
	targetType reflect.Type
	target     *Plan
}

func (c *pointerCoder) append(dst []byte, v *byte, r room) ([]byte, error) {
	target := *mem.Cast[*byte](v)
	if target == nil {
		return append(dst, 0), nil
	}
	return c.target.coder.append(append(dst, 1), target, r)
}

func (c *pointerCoder) cut(src []byte, v *byte) ([]byte, error) {
	present, src, err := cutBool(src)
	switch {
	case !present:
		return src, err
	case !c.target.Fits(1, len(src)):
		return nil, errShort
	}
	target := mem.New(c.targetType)
	*mem.Cast[*byte](v) = target
	return c.target.coder.cut(src, target)
}

// nilCount stands for a nil slice or map. It is stored, like any count, plus 1.
const nilCount = -1

func appendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)+1) }

// cutCount reads a number of elements, and refuses more than the rest can hold.
func cutCount(src []byte, elem *Plan) (n int, rest []byte, err error) {
	stored, rest, err := cutUvarint(src)
	switch {
	case err != nil || stored == 0:
		return nilCount, rest, err
	case stored-1 > math.MaxInt64, !elem.Fits(int(min(stored-1, math.MaxInt)), len(rest)):
		return nilCount, nil, errShort
	}
	if n, err = narrow[int](stored - 1); err != nil {
		return nilCount, nil, err
	}
	return n, rest, nil
}

// A sliceCoder views any slice as a []byte, which has the same header.
type sliceCoder struct {
	t    reflect.Type
	elem *Plan
}

func (c *sliceCoder) append(dst []byte, v *byte, r room) ([]byte, error) {
	header := *mem.Cast[[]byte](v)
	switch {
	case header == nil:
		return appendCount(dst, nilCount), nil
	case len(header) == 0:
		return appendCount(dst, 0), nil
	}
	return c.elem.appendArray(appendCount(dst, len(header)), &header[0], len(header), r)
}

func (c *sliceCoder) cut(src []byte, v *byte) ([]byte, error) {
	n, src, err := cutCount(src, c.elem)
	switch n {
	case nilCount:
		return src, err
	case 0:
		*mem.Cast[[]byte](v) = []byte{}
		return src, nil
	}
	if c.elem.outgrows(n, len(src)) {
		if err := c.rehearse(src, n); err != nil {
			return nil, err
		}
	}
	slice := mem.ValueAt(c.t, v)
	slice.Grow(n) // unlike reflect.MakeSlice, it allocates no header
	slice.SetLen(n)
	return c.elem.CutArray(src, mem.Elements(slice), n)
}

// rehearse decodes n elements into one variable, to learn whether they are real.
func (c *sliceCoder) rehearse(src []byte, n int) (err error) {
	elem := reflect.New(c.t.Elem()).Elem()
	for i := 0; i < n && err == nil; i++ {
		elem.SetZero()
		src, err = c.elem.coder.cut(src, mem.AddressOf(elem))
	}
	return err
}
