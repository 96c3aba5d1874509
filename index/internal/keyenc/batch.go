package keyenc

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// DecodeArray is Decode of each of sources into an array of zero keys. Many keys
// are 8-byte integers and then one string. Those columns are decoded one at a
// time, so that each gets a loop with nothing else in it.
func (e *Encoding) DecodeArray(sources []string, keys *byte) error {
	size, columns, at, ok := int(e.keyType.Size()), e.columns, 0, true
	for ; ok && len(columns) > 0 && columns[0].isWord(); columns, at = columns[1:], at+8 {
		ok = decodeWords(&columns[0], sources, at, mem.Add(keys, columns[0].offset), size)
	}
	if ok && at > 0 && len(columns) == 1 && columns[0].kind == kindString && columns[0].direction == ascending &&
		decodeLastTexts(sources, at, mem.Add(keys, columns[0].offset), size) {
		return nil
	}
	for i := 0; ok && i < len(sources); i++ {
		var rest string
		rest, ok = decodeColumns(sources[i][at:], columns, mem.Add(keys, i*size))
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
		*mem.Cast[uint64](mem.Add(fields, i*stride)) = bits.ReverseBytes64(wordAt(src, at)) ^ flip
	}
	return true
}

// bytesBeforeText[n] has ones in all but the last n bytes of a word.
var bytesBeforeText = [...]uint64{1<<64 - 1, 1<<56 - 1, 1<<48 - 1, 1<<40 - 1, 1<<32 - 1, 1<<24 - 1, 1<<16 - 1, 1<<8 - 1, 0}

// decodeLastTexts is decodeWords for the text from an offset of at least 8 to the
// end. It reports false, with fields set wrongly, unless all are stored as they are.
func decodeLastTexts(sources []string, at int, fields *byte, stride int) bool {
	var special uint64
	offset := 0
	for _, src := range sources {
		if at >= len(src) {
			return false
		}
		text := mem.StringHeader{Data: mem.Add(mem.StringData(src), at), Len: len(src) - at - 1}
		// The last word may start before the text, and those bytes must not count as special.
		last := mem.Cast[[9]byte](mem.Add(text.Data, text.Len-8))
		special |= specialBytes(binary.LittleEndian.Uint64(last[:])|bytesBeforeText[min(uint(text.Len), 8)]) | uint64(last[8]^textEnd)
		for j := text.Len - 16; j > -8; j -= 8 {
			special |= specialBytes(binary.LittleEndian.Uint64(mem.Cast[[8]byte](mem.Add(text.Data, max(j, 0)))[:]))
		}
		*mem.Cast[mem.StringHeader](mem.Add(fields, offset)) = text
		offset += stride
	}
	return special == 0
}

// wordAt returns the 8 bytes at i, which the caller knows to be there.
func wordAt(s string, i int) uint64 {
	return binary.LittleEndian.Uint64(mem.Cast[[8]byte](mem.Add(mem.StringData(s), i))[:])
}
