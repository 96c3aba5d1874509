package keyenc

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// DecodeArray is Decode of each of sources into an array of zero keys. It goes a
// column at a time, so that the commonest kinds get a loop with nothing else in it.
func (e *Encoding) DecodeArray(sources []string, keys *byte) error {
	const chunk = 32
	var consumed [chunk]int
	size := int(e.keyType.Size())
	for ; len(sources) > 0; sources = sources[min(chunk, len(sources)):] {
		some := sources[:min(chunk, len(sources))]
		clear(consumed[:])
		ok := true
		for i := range e.columns {
			ok = ok && decodeColumn(e.columns[i:], some, consumed[:len(some)], keys, size)
		}
		for i, src := range some {
			if !ok || consumed[i] != len(src) {
				return fmt.Errorf("bytes are not the encoding of a %v key", e.keyType)
			}
		}
		if len(sources) > chunk {
			keys = raw.Add(keys, chunk*size)
		}
	}
	return nil
}

// decodeColumn decodes the first of the remaining columns of keys that are size bytes apart, each from
// where it has been consumed to, and reports whether all were well formed.
func decodeColumn(remaining []column, sources []string, consumed []int, keys *byte, size int) bool {
	c := &remaining[0]
	consumed = consumed[:len(sources)]
	if c.size == 8 && (c.kind == kindInt || c.kind == kindUint) {
		flip := uint64(c.direction) * everyByte
		if c.kind == kindInt {
			flip ^= signBit(8)
		}
		for i, src := range sources {
			rest := raw.StringBytes(src)[consumed[i]:]
			if len(rest) < 8 {
				return false
			}
			*raw.Cast[uint64](raw.Add(keys, i*size+c.offset)) = binary.BigEndian.Uint64(rest) ^ flip
			consumed[i] += 8
		}
		return true
	}
	plainText := c.kind == kindString && c.direction == ascending
	for i, src := range sources {
		from, key := consumed[i], raw.Add(keys, i*size)
		if plainText {
			end := len(src) - 1 // the last column's mark needs no search
			if len(remaining) > 1 {
				end = from + strings.IndexByte(src[from:], textEnd)
			}
			if end >= from && src[end] == textEnd && strings.IndexByte(src[from:end], textEscape) < 0 {
				*raw.Cast[string](raw.Add(key, c.offset)), consumed[i] = src[from:end], end+1
				continue
			}
		}
		rest, ok := decodeColumns(src[from:], remaining[:1], key)
		if !ok {
			return false
		}
		consumed[i] = len(src) - len(rest)
	}
	return true
}
