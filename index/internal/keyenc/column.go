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
	kindIP // a net.IP, stored as the bytes of its longer form
	kindWholeIP
	kindCollated
	kindArray // of bytes
	kindBool
	kindUint
	kindInt
	kindFloat
	kindTime
	kindAddr
	kindPointer
	kindTuple // an array of anything but bytes
	kindList  // a slice of anything but bytes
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
// parent's columns; only pointers, tuples and lists have columns of their own.
type column struct {
	kind      kind
	direction direction
	open      bool // text or a list without its end mark, which matches by prefix
	offset    int  // in the key, or in the enclosing pointer's target or list's element
	size      int  // in memory
	name      string

	collation *collation   // kindCollated
	target    []column     // kindPointer; for kindTuple and kindList, one element's
	newTarget func() *byte // kindPointer: allocates a zero target

	stride      int               // kindTuple, kindList: an element's size in memory
	length      int               // kindTuple: how many elements
	newElements func(n int) *byte // kindList: allocates n zero elements
}

var errNoText = errors.New("it is not a string or []byte or other slice, and has no such column")

// prefixColumns returns the columns up to the last string or slice, with that
// one left open.
func prefixColumns(columns []column) ([]column, error) {
	for i, c := range slices.Backward(columns) {
		switch c.kind {
		case kindCollated:
			return nil, fmt.Errorf("its last string column, %s, is collated", c.name)
		case kindString, kindBytes, kindWholeString, kindWholeBytes, kindIP, kindWholeIP, kindList:
			c.open = true
		case kindPointer, kindTuple:
			open, err := prefixColumns(c.target)
			if errors.Is(err, errNoText) {
				continue
			} else if err != nil {
				return nil, err
			}
			if c.kind == kindTuple {
				// All elements but the last stay whole.
				whole := c
				whole.length--
				c.offset, c.length, c.target = c.offset+whole.length*c.stride, 1, open
				return append(columns[:i:i], whole, c), nil
			}
			c.target = open
		default:
			continue
		}
		return append(columns[:i:i], c), nil
	}
	return nil, errNoText
}
