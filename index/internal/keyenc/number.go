package keyenc

import (
	"encoding/binary"
	"math"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Numbers of every size pass through here as the low size bytes of a uint64.

func signBit(size int) uint64 { return 1 << (8*size - 1) }

// orderFloat maps the bits of a float to an unsigned number in cmp.Compare's
// order: every NaN becomes 0, and both zeros become the same number.
func orderFloat(bits uint64, size int) uint64 {
	infinity := math.Float64bits(math.Inf(1))
	if size == 4 {
		infinity = uint64(math.Float32bits(float32(math.Inf(1))))
	}
	sign := signBit(size)
	switch magnitude := bits &^ sign; {
	case magnitude > infinity:
		return 0
	case bits > sign:
		return ^bits
	default:
		return magnitude | sign
	}
}

// restoreFloat is the inverse of orderFloat.
func restoreFloat(ordered uint64, size int) uint64 {
	if sign := signBit(size); ordered >= sign {
		return ordered ^ sign
	}
	return ^ordered
}

func load(p *byte, size int) uint64 {
	switch size {
	case 1:
		return uint64(*p)
	case 2:
		return uint64(*mem.Cast[uint16](p))
	case 4:
		return uint64(*mem.Cast[uint32](p))
	default:
		return *mem.Cast[uint64](p)
	}
}

func store(p *byte, size int, v uint64) {
	switch size {
	case 1:
		*p = byte(v)
	case 2:
		*mem.Cast[uint16](p) = uint16(v)
	case 4:
		*mem.Cast[uint32](p) = uint32(v)
	default:
		*mem.Cast[uint64](p) = v
	}
}

func appendUint(dst []byte, v uint64, size int) []byte {
	switch size {
	case 1:
		return append(dst, byte(v))
	case 2:
		return binary.BigEndian.AppendUint16(dst, uint16(v))
	case 4:
		return binary.BigEndian.AppendUint32(dst, uint32(v))
	default:
		return binary.BigEndian.AppendUint64(dst, v)
	}
}

// cutUint decodes the big-endian number at the start of src.
func cutUint(src string, size int, d direction) (v uint64, rest string, ok bool) {
	if len(src) < size {
		return 0, "", false
	}
	if size == 8 {
		return binary.BigEndian.Uint64(mem.StringBytes(src)) ^ uint64(d)*everyByte, src[size:], true
	}
	for i := range size {
		v = v<<8 | uint64(src[i]^byte(d))
	}
	return v, src[size:], true
}
