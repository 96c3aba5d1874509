package record

import (
	"encoding/binary"

	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Ref names a record:
//
//	| first chain group 4 | cell group 4 | length 4 | cell 4 |
type Ref [node.RefBytes]byte

// location is a decoded Ref: a record, or what is left of one.
type location struct {
	chain, cells spill.Group
	length, cell int
}

func (r *Ref) location() location {
	return location{
		chain:  spill.Group(binary.LittleEndian.Uint32(r[0:])),
		cells:  spill.Group(binary.LittleEndian.Uint32(r[4:])),
		length: int(binary.LittleEndian.Uint32(r[8:])),
		cell:   int(binary.LittleEndian.Uint32(r[12:])),
	}
}

func (at location) ref() (r Ref) {
	binary.LittleEndian.PutUint32(r[0:], uint32(at.chain))
	binary.LittleEndian.PutUint32(r[4:], uint32(at.cells))
	binary.LittleEndian.PutUint32(r[8:], uint32(at.length))
	binary.LittleEndian.PutUint32(r[12:], uint32(at.cell))
	return r
}

// Len returns the length of the record.
func (r *Ref) Len() int { return r.location().length }
