package record

import (
	"errors"
	"math/bits"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
)

const maxCells = 256

// cellsPerGroup defines the size classes, smallest cell first.
var cellsPerGroup = [...]int{
	maxCells, 224, 192, 160, 128, 112, 96, 80, 64, 56, 48, 40, 32, 28, 24, 20, 16, 14, 12, 10, 8, 7, 6, 5, 4, 3, 2, 1,
}

// sizeClass is an index into cellsPerGroup.
type sizeClass uint8

// classHolding maps a number of cells to the first class with no more to a group.
var classHolding = func() (classes [maxCells + 1]sizeClass) {
	for class, cells := range cellsPerGroup {
		for fewer := cells; fewer < len(classes) && (class == 0 || fewer < cellsPerGroup[class-1]); fewer++ {
			classes[fewer] = sizeClass(class)
		}
	}
	return classes
}()

// classFor returns the class of the smallest cell that holds a piece of that length.
func (h *Heap) classFor(length int) sizeClass {
	return classHolding[min(uint32(h.groupBytes)/uint32(length+spill.SumBytes), maxCells)]
}

func (h *Heap) cellBytes(class sizeClass) int {
	return int(uint32(h.groupBytes) / uint32(cellsPerGroup[class]))
}

// link is a group number plus one, or 0 for none.
type link uint32

func (l link) group() spill.Group { return spill.Group(l - 1) }

// cellIndex finds a heap's free cells. Each cell group is being filled, or is
// sparse (a quarter or more of it is free), or is too full to be of use.
type cellIndex struct {
	classes [len(cellsPerGroup)]struct {
		filling link
		sparse  link // the head of a list, latest first
	}
	groups    int
	freeBytes int64 // in the sparse groups
}

// cellGroup is the side data of a group of cells of one class.
type cellGroup struct {
	taken      [4]uint64
	prev, next link // in the class's list, while sparse
	used       uint16
	class      sizeClass
	sparse     bool
}

func (c *cellGroup) Clone() spill.Side {
	clone := *c
	return &clone
}

func (*cellGroup) Bytes() int { return mem.Size[cellGroup]() }

func (c *cellGroup) freeCells() int { return cellsPerGroup[c.class] - int(c.used) }

func (c *cellGroup) isSparse() bool { return c.freeCells()*4 >= cellsPerGroup[c.class] }

func (c *cellGroup) firstFree() int {
	word := 0
	for ^c.taken[word] == 0 {
		word++
	}
	return word*64 + bits.TrailingZeros64(^c.taken[word])
}

func (h *Heap) cellGroup(g spill.Group) *cellGroup { return h.table.OwnSide(g).(*cellGroup) }

// groupToFill returns a writable group with a free cell. It stays with one group
// until that is full, and then takes a sparse one; but not a cold one unless
// told to, since a new group costs no read and has more room. It passes over
// damaged groups, so that they stop no write to other keys.
func (h *Heap) groupToFill(class sizeClass, evenCold bool) spill.Group {
	if h.index == nil {
		h.index = new(cellIndex)
	}
	groups := &h.index.classes[class]
	for {
		if groups.filling == 0 {
			if groups.sparse == 0 || !evenCold && h.table.IsCold(groups.sparse.group()) {
				break
			}
			h.beginFilling(class)
		}
		g := groups.filling.group()
		err := h.table.Attempt(func() { h.table.Writable(g) })
		if err == nil {
			return g
		}
		if errors.Is(err, fault.ErrFull) {
			fault.Fail(err)
		}
		groups.filling = 0
	}
	g := h.table.Alloc(spill.Records, h.groupBytes)
	h.table.Divide(g, spill.WholeUnits(h.cellBytes(class)))
	h.table.SetSide(g, &cellGroup{class: class})
	groups.filling = link(g + 1)
	h.index.groups++
	return g
}

// beginFilling makes a class's latest sparse group the one to fill.
func (h *Heap) beginFilling(class sizeClass) {
	groups := &h.index.classes[class]
	groups.filling = groups.sparse
	h.unlist(h.cellGroup(groups.filling.group()))
}

// takeCell marks a cell of the group that is being filled.
func (h *Heap) takeCell(g spill.Group, cell int) {
	c := h.cellGroup(g)
	c.taken[cell/64] |= 1 << (cell % 64)
	c.used++
	if c.freeCells() == 0 {
		h.index.classes[c.class].filling = 0
	}
}

// freeCell changes only side data, so a cold group stays cold.
func (h *Heap) freeCell(g spill.Group, cell int) {
	c := h.cellGroup(g)
	c.taken[cell/64] &^= 1 << (cell % 64)
	c.used--
	filling := &h.index.classes[c.class].filling
	if c.sparse {
		h.index.freeBytes += int64(h.cellBytes(c.class))
	} else if *filling != link(g+1) && c.isSparse() {
		h.list(g, c)
	}
	if c.used == 0 {
		h.freeCellGroup(g, c)
	}
}

func (h *Heap) freeCellGroup(g spill.Group, c *cellGroup) {
	if c.sparse {
		h.unlist(c)
	} else {
		h.index.classes[c.class].filling = 0
	}
	h.index.groups--
	h.table.Free(g)
}

// list makes a group sparse.
func (h *Heap) list(g spill.Group, c *cellGroup) {
	head := &h.index.classes[c.class].sparse
	c.sparse, c.prev, c.next, *head = true, 0, *head, link(g+1)
	if c.next != 0 {
		h.cellGroup(c.next.group()).prev = link(g + 1)
	}
	h.index.freeBytes += int64(c.freeCells() * h.cellBytes(c.class))
}

func (h *Heap) unlist(c *cellGroup) {
	if c.prev == 0 {
		h.index.classes[c.class].sparse = c.next
	} else {
		h.cellGroup(c.prev.group()).next = c.next
	}
	if c.next != 0 {
		h.cellGroup(c.next.group()).prev = c.prev
	}
	c.sparse = false
	h.index.freeBytes -= int64(c.freeCells() * h.cellBytes(c.class))
}

// Holds returns how many records have a piece in one of the heap's groups.
func (h *Heap) Holds(g spill.Group) int {
	if c, ok := h.table.Side(g).(*cellGroup); ok {
		return int(c.used)
	}
	return 1
}
