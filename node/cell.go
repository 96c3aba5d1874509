package node

import "github.com/fpbtree/fpbtree/internal/mem"

// A slotted leaf whose Shape has ValueBytes holds values of any length up to that. They
// lie among the tails, and each payload is a cell that says where:
//
//	| depth, 16 bits | Mark, 2 bits | length, 14 bits |
//
// The depth is how far below the trailer the value ends.
type cell struct{ depth, markAndLength uint16 }

// CellBytes is the size of the payloads in a leaf that has ValueBytes.
const CellBytes = 4

// Mark is a number below 4 that a cell keeps for the caller. That of a new or resized value is 0.
type Mark uint16

const markShift = 14

func (c *cell) length() int { return int(c.markAndLength & (1<<markShift - 1)) }

// WithRoom returns a slotted key that, when inserted, gets room for a value of that length.
func (k Key) WithRoom(length int) Key { return Key{Word: int64(length), Bytes: k.Bytes} }

// Room returns what WithRoom was given.
func (k Key) Room() int { return int(k.Word) }

func (l *Layout) hasCells() bool { return l.shape.ValueBytes > 0 }

func (l *Layout) cell(n Node, slot int) *cell { return mem.Cast[cell](l.Payload(n, slot)) }

// valueAt returns where in a node a cell's value starts.
func (l *Layout) valueAt(c *cell) int { return l.size - trailerBytes - int(c.depth) - c.length() }

// Value returns the bytes of the value whose cell is a payload of n.
func (l *Layout) Value(n Node, p *Payload) []byte {
	c := mem.Cast[cell](p)
	return n.bytes(l.valueAt(c), c.length())
}

// Mark returns the mark of a cell.
func (p *Payload) Mark() Mark { return Mark(mem.Cast[cell](p).markAndLength >> markShift) }

// SetMark replaces the mark of a cell.
func (p *Payload) SetMark(m Mark) {
	c := mem.Cast[cell](p)
	c.markAndLength = uint16(m)<<markShift | uint16(c.length())
}

// CanResize reports whether the leaf has room for a slot's value to have that length.
func (l *Layout) CanResize(n Node, slot, length int) bool {
	return l.Load(n, l.Len(n))-l.cell(n, slot).length()+length <= l.room
}

// Resize replaces a slot's value with room for another, for which CanResize holds.
func (l *Layout) Resize(n Node, slot, length int) {
	t, c := l.trailer(n), l.cell(n, slot)
	if spare := c.length() - length; spare >= 0 {
		t.liveBytes -= uint16(spare)
		c.markAndLength = uint16(length)
		return
	}
	t.liveBytes -= uint16(c.length())
	*c = cell{}
	if length > l.freeBytes(n) {
		l.compact(n)
	}
	l.placeValue(n, c, length)
}

// placeValue points a cell at length bytes from the node's free space.
func (l *Layout) placeValue(n Node, c *cell, length int) {
	t := l.trailer(n)
	*c = cell{t.usedBytes, uint16(length)}
	t.usedBytes, t.liveBytes = t.usedBytes+uint16(length), t.liveBytes+uint16(length)
}

// valueBytes is the sum of the values' lengths over the slots [from, to).
func (l *Layout) valueBytes(n Node, from, to int) (total int) {
	for slot := from; slot < to && l.hasCells(); slot++ {
		total += l.cell(n, slot).length()
	}
	return total
}

// In a Run the values lie end to end, in the order of their cells.

func (r *Run) addValue(value []byte) {
	r.values = append(r.values, value...)
	r.valueEnds = append(r.valueEnds, len(r.values))
}

// valuesBefore returns the length of the values before entry i.
func (r *Run) valuesBefore(i int) int {
	if i == 0 || !r.layout.hasCells() {
		return 0
	}
	return r.valueEnds[i-1]
}

func (r *Run) valueBytes(from, to int) int { return r.valuesBefore(to) - r.valuesBefore(from) }

// fillValue stores the run's value i for a slot, whose cell is still a copy of the run's.
func (l *Layout) fillValue(n Node, slot int, r *Run, i int) {
	p := l.Payload(n, slot)
	mark := p.Mark()
	l.placeValue(n, mem.Cast[cell](p), r.valueBytes(i, i+1))
	p.SetMark(mark)
	copy(l.Value(n, p), r.values[r.valuesBefore(i):])
}
