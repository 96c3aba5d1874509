package keyenc

import (
	"errors"
	"fmt"
	"slices"
)

// A kind is one of the byte formats.
type kind uint8

const (
	kindString kind = iota
	kindBytes
	kindWholeString // a string that is the whole key, and so needs no end mark
	kindWholeBytes
	kindCollated
	kindArray
	kindBool
	kindUint
	kindInt
	kindFloat
	kindTime
	kindAddr
	kindPointer
)

// A direction is the mask that a column's bytes are XORed with.
type direction byte

const (
	ascending  direction = 0x00
	descending direction = 0xFF
)

// The first byte of a pointer column.
const (
	markNull    = 0
	markPresent = 1
)

// A column is one value in a key. Nested structs are flattened into their
// parent's columns; only a pointer has columns of its own.
type column struct {
	kind      kind
	direction direction
	open      bool // text without its end mark, which matches by prefix
	offset    int  // in the key, or in the target of the enclosing pointer
	size      int  // in memory
	name      string

	collation *collation   // kindCollated
	target    []column     // kindPointer
	newTarget func() *byte // kindPointer: allocates a zero target
}

var errNoText = errors.New("it is not a string or []byte, nor a struct with such a column")

// prefixColumns returns the columns up to the last that holds text, with that
// one left open.
func prefixColumns(columns []column) ([]column, error) {
	for i, c := range slices.Backward(columns) {
		switch c.kind {
		case kindCollated:
			return nil, fmt.Errorf("its last string column, %s, is collated", c.name)
		case kindString, kindBytes, kindWholeString, kindWholeBytes:
			c.open = true
		case kindPointer:
			var err error
			if c.target, err = prefixColumns(c.target); errors.Is(err, errNoText) {
				continue
			} else if err != nil {
				return nil, err
			}
		default:
			continue
		}
		return append(columns[:i:i], c), nil
	}
	return nil, errNoText
}
