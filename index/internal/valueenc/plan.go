package valueenc

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// ErrOverflow means a number that is too large for this processor's word.
var ErrOverflow = errors.New("does not fit in this processor's word")

var errShort = errors.New("the bytes end in the middle of a value")

// A coder is the encoding of one kind of type. Its bytes say where they end.
type coder interface {
	append(dst []byte, v *byte, r room) ([]byte, error)
	// cut fills the zero value at v from the start of src.
	cut(src []byte, v *byte) (rest []byte, err error)
}

// A Plan is the portable encoding of one type, as docs/file-format.md gives it.
// Plans form a tree like that of the type, which cannot be recursive, so no
// input decides how deep a call goes. A Plan is safe for concurrent use.
type Plan struct {
	coder coder
	// size is that of a value in memory.
	size int
	// minBytes is the length of the shortest encoding. It lets a decoder refuse
	// a count before it allocates. Only a type of size 0 has none.
	minBytes int64
	// verbatim means that the encoding is the value's memory, and that any
	// bytes are a valid value.
	verbatim bool
	// spilling is that of the room in which the plan starts.
	spilling bool
}

var plans sync.Map // reflect.Type to *Plan

// PlanFor returns the plan for t, or says which field is not plain data.
func PlanFor(t reflect.Type) (*Plan, error) {
	if plan, ok := plans.Load(t); ok {
		return plan.(*Plan), nil
	}
	plan, err := position{}.compile(t)
	if err == nil {
		plans.Store(t, plan)
	}
	return plan, err
}

// PlanWith returns a plan that stores each t as what encoding makes of it.
func PlanWith(t reflect.Type, encoding Encoding) *Plan {
	return &Plan{coder: framed{encoding}, size: int(t.Size()), minBytes: 1}
}

// ForSpilling returns the plan for bytes that go to a spill file, even as part of another value.
func (p Plan) ForSpilling() *Plan {
	p.spilling = true
	return &p
}

// Decode fills the zero value at v from all of src.
func (p *Plan) Decode(src []byte, v *byte) error {
	rest, err := p.coder.cut(src, v)
	if err == nil && len(rest) > 0 {
		return fmt.Errorf("%d bytes follow the value", len(rest))
	}
	return err
}

// Size returns the size of a value in memory.
func (p *Plan) Size() int { return p.size }

// Verbatim reports whether arrays of values are encoded by one copy.
func (p *Plan) Verbatim() bool { return p.verbatim }

// Fits reports whether count values could be encoded in so many bytes.
func (p *Plan) Fits(count, bytes int) bool {
	return p.minBytes == 0 || int64(count) <= int64(bytes)/p.minBytes
}

// outgrows reports whether count values take so much more memory than their
// bytes that a damaged count could exhaust it.
func (p *Plan) outgrows(count, bytes int) bool {
	const growth = 64
	return p.size > 0 && int64(count) > (smallBytes+growth*int64(bytes))/int64(p.size)
}

// AppendArray appends the bytes of the n values that start at first. It stops
// with fault.ErrTooLarge as soon as it knows that they are more than most.
func (p *Plan) AppendArray(dst []byte, first *byte, n, most int) ([]byte, error) {
	r := p.roomFor(dst, most)
	out, err := p.appendArray(dst, first, n, r)
	return r.result(dst, out, err)
}

func (p *Plan) appendArray(dst []byte, first *byte, n int, r room) (_ []byte, err error) {
	if p.verbatim {
		return verbatim(n*p.size).append(dst, first, r)
	}
	for i := 0; i < n && err == nil; i++ {
		v := mem.Add(first, i*p.size)
		if r.needsMeasuring(dst) {
			if p.measure(v, n-i, r.left(dst)) < 0 {
				return dst, errNoRoom
			}
			r.measured = true
		}
		dst, err = p.coder.append(dst, v, r)
	}
	return dst, err
}

// CutArray fills the n zero values that start at first from the start of src.
func (p *Plan) CutArray(src []byte, first *byte, n int) (rest []byte, err error) {
	if p.verbatim {
		return verbatim(n*p.size).cut(src, first)
	}
	for i := 0; i < n && err == nil; i++ {
		src, err = p.coder.cut(src, mem.Add(first, i*p.size))
	}
	return src, err
}
