package record

import (
	"errors"
	"math/bits"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/spill"
)

// cellsPerGroup defines the size classes, smallest cell first.
var cellsPerGroup = [...]int{
	256, 224, 192, 160, 128, 112, 96, 80, 64, 56, 48, 40, 32, 28, 24, 20, 16, 14, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1,
}

const classes = len(cellsPerGroup)

// link is a group number plus one, or 0 for none.
type link uint32

func (l link) group() spill.Group { return spill.Group(l - 1) }

// cells is the side data of a group of cells of one class.
type cells struct {
	taken      [4]uint64
	prev, next link // in the class's open list
	used       uint16
	class      uint8
	listed     bool
}

func (c *cells) Clone() spill.Side {
	clone := *c
	return &clone
}

func (*cells) Bytes() int { return raw.Size[cells]() }

func (c *cells) capacity() int { return cellsPerGroup[c.class] }

func (h *Heap) cells(g spill.Group) *cells { return h.table.OwnSide(g).(*cells) }

// allocCell returns a cell of at least size bytes, in a writable group.
func (h *Heap) allocCell(size int) (g spill.Group, offset int) {
	class := 0
	for h.groupBytes/cellsPerGroup[class] < size {
		class++
	}
	g = h.openGroup(class)
	c := h.cells(g)
	word := 0
	for ^c.taken[word] == 0 {
		word++
	}
	bit := bits.TrailingZeros64(^c.taken[word])
	c.taken[word] |= 1 << bit
	if c.used++; int(c.used) == c.capacity() {
		h.unlist(c)
	}
	return g, (word*64 + bit) * (h.groupBytes / c.capacity())
}

// openGroup returns a writable group with a free cell. It passes over damaged
// groups, so that they stop no write to other keys.
func (h *Heap) openGroup(class int) spill.Group {
	if h.open == nil {
		h.open = new([classes]link)
	}
	for h.open[class] != 0 {
		g := h.open[class].group()
		err := h.table.Attempt(func() { h.table.Writable(g) })
		if err == nil {
			return g
		}
		if errors.Is(err, spill.ErrFull) {
			spill.Fail(err)
		}
		h.unlist(h.cells(g))
	}
	g := h.table.Alloc(spill.Data, h.groupBytes)
	c := &cells{class: uint8(class)}
	h.table.SetSide(g, c)
	h.list(g, c)
	return g
}

func (h *Heap) freeCell(g spill.Group, offset int) {
	c := h.cells(g)
	cell := offset / (h.groupBytes / c.capacity())
	c.taken[cell/64] &^= 1 << (cell % 64)
	c.used--
	switch {
	case c.used == 0:
		h.unlist(c)
		h.table.Free(g)
	case !c.listed && int(c.used)*4 <= c.capacity()*3: // enough room to repay a promotion
		h.list(g, c)
	}
}

// list adds a group behind the one that is being filled.
func (h *Heap) list(g spill.Group, c *cells) {
	after := &h.open[c.class]
	c.listed, c.prev = true, *after
	if c.prev != 0 {
		after = &h.cells(c.prev.group()).next
	}
	c.next, *after = *after, link(g+1)
	if c.next != 0 {
		h.cells(c.next.group()).prev = link(g + 1)
	}
}

func (h *Heap) unlist(c *cells) {
	if !c.listed {
		return
	}
	if c.prev == 0 {
		h.open[c.class] = c.next
	} else {
		h.cells(c.prev.group()).next = c.next
	}
	if c.next != 0 {
		h.cells(c.next.group()).prev = c.prev
	}
	c.listed = false
}

// Holds returns how many records have a piece in one of the heap's groups.
func (h *Heap) Holds(g spill.Group) int {
	if c, ok := h.table.Side(g).(*cells); ok {
		return int(c.used)
	}
	return 1
}
