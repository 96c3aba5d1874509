package valueenc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/exp/constraints"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// verbatim copies that many bytes of memory.
type verbatim int

func (size verbatim) append(dst []byte, v *byte, r room) ([]byte, error) {
	if !r.fits(dst, int(size)) {
		return dst, errNoRoom
	}
	return append(dst, mem.Slice[byte](v, int(size))...), nil
}

func (size verbatim) cut(src []byte, v *byte) ([]byte, error) {
	if len(src) < int(size) {
		return nil, errShort
	}
	return src[copy(mem.Slice[byte](v, int(size)), src):], nil
}

// reversed stores a number of that many bytes on a big-endian processor.
type reversed int

func (size reversed) append(dst []byte, v *byte, r room) ([]byte, error) {
	out, err := verbatim(size).append(dst, v, r)
	slices.Reverse(out[len(dst):])
	return out, err
}

func (size reversed) cut(src []byte, v *byte) ([]byte, error) {
	rest, err := verbatim(size).cut(src, v)
	slices.Reverse(mem.Slice[byte](v, int(size)))
	return rest, err
}

// wordBytes is what an int, a uint and a uintptr take on every processor.
const wordBytes = 8

func wordPlan[T constraints.Integer]() *Plan {
	if mem.Size[T]() == wordBytes {
		return numberPlan(wordBytes)
	}
	return &Plan{coder: widened[T]{}, size: mem.Size[T](), minBytes: wordBytes}
}

// widened stores a narrower integer in wordBytes.
type widened[T constraints.Integer] struct{}

func (widened[T]) append(dst []byte, v *byte, _ room) ([]byte, error) {
	return binary.LittleEndian.AppendUint64(dst, uint64(*mem.Cast[T](v))), nil
}

func (widened[T]) cut(src []byte, v *byte) (_ []byte, err error) {
	if len(src) < wordBytes {
		return nil, errShort
	}
	*mem.Cast[T](v), err = narrow[T](binary.LittleEndian.Uint64(src))
	return src[wordBytes:], err
}

// narrow returns the T whose bits, extended to 64, are wide.
func narrow[T constraints.Integer](wide uint64) (T, error) {
	if uint64(T(wide)) != wide {
		return 0, fmt.Errorf("the %T %#x %w", T(0), wide, ErrOverflow)
	}
	return T(wide), nil
}

type boolCoder struct{}

func (boolCoder) append(dst []byte, v *byte, _ room) ([]byte, error) { return append(dst, *v), nil }

func (boolCoder) cut(src []byte, v *byte) (rest []byte, err error) {
	*mem.Cast[bool](v), rest, err = cutBool(src)
	return rest, err
}

func cutBool(src []byte) (b bool, rest []byte, err error) {
	switch {
	case len(src) == 0:
		return false, nil, errShort
	case src[0] > 1:
		return false, nil, fmt.Errorf("a bool or a pointer cannot start with byte %#x", src[0])
	}
	return src[0] == 1, src[1:], nil
}

type stringCoder struct{}

func (stringCoder) append(dst []byte, v *byte, r room) ([]byte, error) {
	s := *mem.Cast[string](v)
	if !r.fits(dst, len(s)) {
		return dst, errNoRoom
	}
	return appendString(dst, s), nil
}

func (stringCoder) cut(src []byte, v *byte) ([]byte, error) {
	text, rest, err := cutString(src)
	*mem.Cast[string](v) = string(text)
	return rest, err
}

func appendString(dst []byte, s string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// cutString returns a part of src.
func cutString(src []byte) (text, rest []byte, err error) {
	n, rest, err := cutUvarint(src)
	if err != nil {
		return nil, nil, err
	}
	if n > uint64(len(rest)) {
		return nil, nil, errShort
	}
	return rest[:n:n], rest[n:], nil
}

func cutUvarint(src []byte) (n uint64, rest []byte, err error) {
	n, width := binary.Uvarint(src)
	switch {
	case width == 0:
		return 0, nil, errShort
	case width < 0:
		return 0, nil, errors.New("a length has more than 64 bits")
	}
	return n, src[width:], nil
}

// framed puts a length before the bytes of an Encoding, which need not say
// where they end.
type framed struct{ encoding Encoding }

func (c framed) append(dst []byte, v *byte, r room) ([]byte, error) {
	// The encoding gets only dst's spare room, so it cannot harm other values.
	encoded, err := appendWithin(c.encoding, dst[len(dst):], v, r.after(len(dst)))
	if err != nil {
		return dst, err
	}
	var length [binary.MaxVarintLen64]byte
	width := binary.PutUvarint(length[:], uint64(len(encoded)))
	return slices.Insert(append(dst, encoded...), len(dst), length[:width]...), nil
}

func (c framed) cut(src []byte, v *byte) ([]byte, error) {
	encoded, rest, err := cutString(src)
	if err != nil {
		return nil, err
	}
	return rest, c.encoding.Decode(encoded, v)
}
