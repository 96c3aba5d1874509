package record

import (
	"encoding/binary"
	"math/bits"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/wire"
	"github.com/fpbtree/fpbtree/spill"
)

// A checkpoint keeps each cell group's class and bitmap. The rest of the index follows from those.

func (c *cellGroup) Append(dst []byte) []byte {
	dst = wire.AppendCount(dst, int(c.class))
	for _, word := range c.taken {
		dst = binary.LittleEndian.AppendUint64(dst, word)
	}
	return dst
}

// ParseSide reads the side data of a cell group, for spill.Stored.Restore.
func ParseSide(r *wire.Reader) spill.Side {
	c := &cellGroup{class: sizeClass(r.Count(len(cellsPerGroup) - 1))}
	for i := range c.taken {
		c.taken[i] = r.Uint64()
		c.used += uint16(bits.OnesCount64(c.taken[i]))
		r.Expect(c.taken[i] == 0 || i*64+bits.Len64(c.taken[i]) <= cellsPerGroup[c.class], "a record beyond its group")
	}
	return c
}

// Restore makes an empty heap that of the records, so many, in a table that has been restored.
func (h *Heap) Restore(records int) {
	h.live, h.index = records, new(cellIndex)
	for g := range h.table.Sides {
		c := h.cellGroup(g)
		h.expectGroup(g, h.cellBytes(c.class))
		h.index.groups++
		if c.isSparse() {
			h.list(g, c)
		}
	}
	// All are cold now, and a program that stores one record each time it runs must not begin a group for each.
	for class := range sizeClass(len(cellsPerGroup)) {
		if h.index.classes[class].sparse != 0 {
			h.beginFilling(class)
		}
	}
}

// expectGroup fails unless the table has a group of records with such units.
func (h *Heap) expectGroup(g spill.Group, unitBytes int) {
	if !h.table.Holds(g, spill.Records, spill.WholeUnits(unitBytes)) {
		fault.Corrupt("the table lacks group %d, which holds a record", g)
	}
}
