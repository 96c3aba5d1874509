// Package valueenc turns keys and values into bytes without a codec from the
// user. A [Plan] is the portable encoding of a type of plain data, which saved
// files hold; [ForType] is the encoding that spilled values get.
//
// Values are passed by address. An address may point into the caller's stack,
// so it is neither kept nor shown to a method of the value. Whatever the value
// itself points to must not be on a stack.
package valueenc

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// MaxSpilledBytes is where the encodings of [ForType] stop, with fault.ErrTooLarge.
const MaxSpilledBytes = 64 << 20

// An Encoding converts between the values of one type and their bytes.
type Encoding interface {
	// Append appends the bytes of the value at v.
	Append(dst []byte, v *byte) ([]byte, error)
	// Decode fills the zero value at v from all of src, which it does not keep.
	Decode(src []byte, v *byte) error
}

// ForType returns the encoding for bytes that stay in this process. A value
// that can be stored as its own bytes is, whatever methods it has. An error
// names the field at fault, and reads on with ", so a codec is needed".
func ForType(t reflect.Type) (Encoding, error) {
	switch {
	case mem.PointerFree(t):
		return ownBytes{t, int(t.Size())}, nil
	case t.Kind() == reflect.String:
		return wholeString{}, nil
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return wholeBytes{}, nil
	}
	plan, err := PlanFor(t)
	if err != nil {
		return nil, fmt.Errorf("value type %v: %w", t, err)
	}
	return spilled{plan.ForSpilling()}, nil
}

// spilled is a plan, for the values of a map or a cache that is in use.
type spilled struct{ *Plan }

func (e spilled) Append(dst []byte, v *byte) ([]byte, error) {
	r := e.roomFor(dst, MaxSpilledBytes)
	out, err := e.coder.append(dst, v, r)
	return r.result(dst, out, err)
}

// ownBytes stores a pointer-free value as it lies in memory.
type ownBytes struct {
	t    reflect.Type
	size int
}

func (e ownBytes) Append(dst []byte, v *byte) ([]byte, error) {
	return append(dst, mem.Slice[byte](v, e.size)...), nil
}

func (e ownBytes) Decode(src []byte, v *byte) error {
	if len(src) != e.size {
		return fmt.Errorf("a %v value has %d bytes, not %d", e.t, e.size, len(src))
	}
	copy(mem.Slice[byte](v, e.size), src)
	return nil
}

// wholeString stores a string without its length.
type wholeString struct{}

func (wholeString) Append(dst []byte, v *byte) ([]byte, error) {
	return appendWhole(dst, mem.StringBytes(*mem.Cast[string](v)))
}

func (wholeString) Decode(src []byte, v *byte) error {
	*mem.Cast[string](v) = string(src)
	return nil
}

// wholeBytes stores a slice of bytes without its length. A nil slice is one
// nilMark, so a slice of nothing but such marks gets one more.
type wholeBytes struct{}

const nilMark = 0xC1 // no UTF-8 text has it

func (wholeBytes) Append(dst []byte, v *byte) ([]byte, error) {
	b := *mem.Cast[[]byte](v)
	if b == nil || onlyMarks(b) {
		dst = append(dst, nilMark)
	}
	return appendWhole(dst, b)
}

func (wholeBytes) Decode(src []byte, v *byte) error {
	switch {
	case !onlyMarks(src):
		*mem.Cast[[]byte](v) = copyOf(src)
	case len(src) > 1:
		*mem.Cast[[]byte](v) = copyOf(src[1:])
	}
	return nil
}

func onlyMarks(b []byte) bool {
	return len(b) > 0 && !slices.ContainsFunc(b, func(c byte) bool { return c != nilMark })
}

func appendWhole(dst, b []byte) ([]byte, error) {
	if len(b) > MaxSpilledBytes {
		return dst, tooLarge(MaxSpilledBytes)
	}
	return append(dst, b...), nil
}

// copyOf differs from bytes.Clone in never returning nil.
func copyOf(src []byte) []byte { return append([]byte{}, src...) }
