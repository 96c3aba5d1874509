package keyenc

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Text ends with one byte that sorts before all content. The two lowest bytes
// are escaped to make room for it:
//
//	00 → 01 01    01 → 01 02    end → 00
const (
	textEnd    = 0x00
	textEscape = 0x01
)

const everyByte = 0x0101010101010101

// specialBytes is non-zero if word holds a textEnd or a textEscape. Its lowest
// set bit is in the lowest such byte.
func specialBytes(word uint64) uint64 {
	return (word - (textEscape+1)*everyByte) &^ word & (0x80 * everyByte)
}

// appendText appends s, escaped, and the end mark.
//
// Cells are mostly short and free of escapes, so it copies and checks them in
// one pass of overlapping words, which costs less than a call to memmove.
func appendText(dst []byte, s string) []byte {
	start, n := len(dst), len(s)
	dst = slices.Grow(dst, n+1)[:start+n+1]
	in, out := mem.StringBytes(s), dst[start:]
	le := binary.LittleEndian
	var special uint64
	switch {
	case n >= 8:
		for i := 0; i < n-8; i += 8 {
			word := le.Uint64(in[i:])
			le.PutUint64(out[i:], word)
			special |= specialBytes(word)
		}
		last := le.Uint64(in[n-8:])
		le.PutUint64(out[n-8:], last)
		special |= specialBytes(last)
	case n >= 4:
		first, last := le.Uint32(in), le.Uint32(in[n-4:])
		le.PutUint32(out, first)
		le.PutUint32(out[n-4:], last)
		special = specialBytes(uint64(first)<<32 | uint64(last))
	case n > 0:
		first, middle, last := in[0], in[n/2], in[n-1]
		out[0], out[n/2], out[n-1] = first, middle, last
		if min(first, middle, last) <= textEscape {
			special = 1
		}
	}
	if special != 0 {
		return appendEscaped(dst[:start], in)
	}
	out[n] = textEnd
	return dst
}

func appendEscaped(dst, text []byte) []byte {
	for _, b := range text {
		if b <= textEscape {
			dst = append(dst, textEscape, b+1)
		} else {
			dst = append(dst, b)
		}
	}
	return append(dst, textEnd)
}

// cutString decodes the text at the start of src, without a copy if it is
// stored as it is.
func cutString(src string, d direction) (text, rest string, ok bool) {
	if d == ascending {
		if i := indexSpecial(src); i < len(src) && src[i] == textEnd {
			return src[:i], src[i+1:], true
		}
	}
	decoded, rest, ok := cutBytes(src, d)
	return mem.String(decoded), rest, ok
}

// indexSpecial returns the index of the first textEnd or textEscape, or len(s).
func indexSpecial(s string) int {
	in, i := mem.StringBytes(s), 0
	for ; i+8 <= len(in); i += 8 {
		if special := specialBytes(binary.LittleEndian.Uint64(in[i:])); special != 0 {
			return i + bits.TrailingZeros64(special)/8
		}
	}
	for i < len(in) && in[i] > textEscape {
		i++
	}
	return i
}

// cutEscaped splits src at the end mark of its first text.
func cutEscaped(src string, d direction) (escaped, rest string, ok bool) {
	end := strings.IndexByte(src, textEnd^byte(d))
	if end < 0 {
		return "", "", false
	}
	return src[:end], src[end+1:], true
}

// cutBytes decodes the text at the start of src into fresh memory.
func cutBytes(src string, d direction) (text []byte, rest string, ok bool) {
	escaped, rest, ok := cutEscaped(src, d)
	text = make([]byte, 0, len(escaped))
	for i := 0; i < len(escaped); i++ {
		b := escaped[i] ^ byte(d)
		if b == textEscape {
			i++
			if i == len(escaped) {
				return nil, "", false
			}
			b = (escaped[i] ^ byte(d)) - 1
			if b > textEscape {
				return nil, "", false
			}
		}
		text = append(text, b)
	}
	return text, rest, ok
}
