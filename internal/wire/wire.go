// Package wire reads the numbers and strings of a map's file. They are written with
// encoding/binary: little-endian where they have a width, and otherwise as varints.
package wire

import (
	"encoding/binary"
	"math"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// AppendBytes appends a length and then the bytes.
func AppendBytes(dst, bytes []byte) []byte { return append(AppendCount(dst, len(bytes)), bytes...) }

// AppendCount appends a number that is not negative.
func AppendCount(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

// AppendBool appends one byte.
func AppendBool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// Reader takes things from the start of Rest. Its methods call fault.Corrupt where that runs out.
type Reader struct {
	// Name says what is being read, for errors.
	Name string
	Rest []byte
}

// Expect fails unless something holds of what has been read.
func (r *Reader) Expect(holds bool, flaw string) {
	if !holds {
		fault.Corrupt("%s has %s", r.Name, flaw)
	}
}

// Take returns the next n bytes, in place.
func (r *Reader) Take(n int) []byte {
	r.Expect(n <= len(r.Rest), "too few bytes")
	taken := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return taken
}

// Uint32 reads four bytes.
func (r *Reader) Uint32() uint32 { return binary.LittleEndian.Uint32(r.Take(4)) }

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 { return binary.LittleEndian.Uint64(r.Take(8)) }

// Count reads what AppendCount wrote, which may be at most that.
func (r *Reader) Count(most int) int {
	n, width := binary.Uvarint(r.Rest)
	r.Expect(width > 0 && n <= uint64(most), "a number out of range")
	r.Rest = r.Rest[width:]
	return int(n)
}

// Int is Count with no limit.
func (r *Reader) Int() int { return r.Count(math.MaxInt) }

// Bool reads what AppendBool wrote.
func (r *Reader) Bool() bool { return r.Count(1) == 1 }

// Bytes reads what AppendBytes wrote, in place.
func (r *Reader) Bytes() []byte { return r.Take(r.Int()) }

// Varint reads what binary.AppendVarint wrote.
func (r *Reader) Varint() int64 {
	n, width := binary.Varint(r.Rest)
	r.Expect(width > 0, "a number out of range")
	r.Rest = r.Rest[width:]
	return n
}
