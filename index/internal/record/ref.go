package record

import (
	"encoding/binary"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Ref names a record:
//
//	| first chain group 4 | cell group 4 | length 27 bits, cell 8 bits, tag 29 bits |
type Ref [node.RefBytes]byte

const (
	lengthBits = 27
	cellBits   = 8
	tagBits    = 29
)

// tag tells a piece from whatever lay in its place before. A record's first is
// random, and each later piece has the next. Only the low tagBits count.
type tag uint32

// stored returns the tag as a piece holds it. Its last byte is never zero.
func (t tag) stored() uint32 { return uint32(t)&(1<<tagBits-1) | 0b101<<tagBits }

// location is a decoded Ref: a record, or what is left of one.
type location struct {
	chain, cells spill.Group
	length, cell int
	tag          tag // of the first piece
}

func (r *Ref) location() location {
	packed := binary.LittleEndian.Uint64(r[8:])
	at := location{
		chain:  spill.Group(binary.LittleEndian.Uint32(r[0:])),
		cells:  spill.Group(binary.LittleEndian.Uint32(r[4:])),
		length: int(packed & (1<<lengthBits - 1)),
		cell:   int(packed >> lengthBits & (1<<cellBits - 1)),
		tag:    tag(packed >> (lengthBits + cellBits)),
	}
	if at.length > MaxBytes {
		fault.Corrupt("reference to a record of %d bytes", at.length)
	}
	return at
}

func (at location) ref() (r Ref) {
	binary.LittleEndian.PutUint32(r[0:], uint32(at.chain))
	binary.LittleEndian.PutUint32(r[4:], uint32(at.cells))
	binary.LittleEndian.PutUint64(r[8:], uint64(at.length)|uint64(at.cell)<<lengthBits|uint64(at.tag)<<(lengthBits+cellBits))
	return r
}

// Len returns the length of the record.
func (r *Ref) Len() int { return r.location().length }
