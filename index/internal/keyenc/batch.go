package keyenc

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// DecodeArray is Decode of each of sources into an array of zero keys. Many keys
// are 8-byte integers and then one string. Those columns are decoded one at a
// time, so that each gets a loop with nothing else in it.
func (e *Encoding) DecodeArray(sources []string, keys *byte) error {
	size, columns, at, ok := int(e.keyType.Size()), e.columns, 0, true
	for ; ok && len(columns) > 0 && columns[0].isWord(); columns, at = columns[1:], at+8 {
		ok = decodeWords(&columns[0], sources, at, raw.Add(keys, columns[0].offset), size)
	}
	if ok && at > 0 && len(columns) == 1 && columns[0].kind == kindString && columns[0].direction == ascending &&
		decodeLastTexts(sources, at, raw.Add(keys, columns[0].offset), size) {
		return nil
	}
	for i := 0; ok && i < len(sources); i++ {
		var rest string
		rest, ok = decodeColumns(sources[i][at:], columns, raw.Add(keys, i*size))
		ok = ok && rest == ""
	}
	if !ok {
		return fmt.Errorf("bytes are not the encoding of a %v key", e.keyType)
	}
	return nil
}

func (c *column) isWord() bool { return c.size == 8 && (c.kind == kindInt || c.kind == kindUint) }

// decodeWords decodes the 8 bytes at an offset of each source into fields that are
// stride bytes apart, and reports whether all were there.
func decodeWords(c *column, sources []string, at int, fields *byte, stride int) bool {
	flip := uint64(c.direction) * everyByte
	if c.kind == kindInt {
		flip ^= signBit(8)
	}
	for i, src := range sources {
		if len(src) < at+8 {
			return false
		}
		*raw.Cast[uint64](raw.Add(fields, i*stride)) = bits.ReverseBytes64(wordAt(src, at)) ^ flip
	}
	return true
}

// decodeLastTexts is decodeWords for the text from an offset of at least 8 to the
// end. It reports false, with some fields set, unless all are stored as they are.
func decodeLastTexts(sources []string, at int, fields *byte, stride int) bool {
	for i, src := range sources {
		end := len(src) - 1
		if end < at || src[end] != textEnd {
			return false
		}
		// The last word may start before the text. Those bytes are shifted out, and ones shifted in.
		special := specialBytes(^(^wordAt(src, end-8) >> (8 * uint(max(at+8-end, 0)))))
		for j := at; j < end-8; j += 8 {
			special |= specialBytes(wordAt(src, j))
		}
		if special != 0 {
			return false
		}
		*raw.Cast[string](raw.Add(fields, i*stride)) = src[at:end]
	}
	return true
}

// wordAt returns the 8 bytes at i, which the caller knows to be there.
func wordAt(s string, i int) uint64 {
	return binary.LittleEndian.Uint64(raw.Cast[[8]byte](raw.Add(raw.StringData(s), i))[:])
}
