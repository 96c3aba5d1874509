package tree

import (
	"bytes"
	"cmp"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
)

// Gap is the place just before or just after a key, present or not.
type Gap struct {
	Key   node.Key
	After bool
	// Set is false for the end of the tree, whichever is meant.
	Set bool
}

// Before reports whether the gap a comes before b. Both are Set.
func (t *Tree) Before(a, b *Gap) bool {
	order := t.CompareKeys(a.Key, b.Key)
	return order < 0 || order == 0 && !a.After && b.After
}

// CompareKeys orders two whole keys. It reads nothing that a write changes.
func (t *Tree) CompareKeys(a, b node.Key) int {
	if t.order == nil {
		return cmp.Or(cmp.Compare(a.Word, b.Word), bytes.Compare(a.Bytes, b.Bytes))
	}
	less, equal := t.searchHeld(&a.Bytes[0], 1, b)
	if equal {
		return 0
	}
	return 1 - 2*less
}

// seekGap leads p to the gap from which a walk in that direction starts.
func (t *Tree) seekGap(p *Path, g *Gap, d Direction) {
	if !g.Set {
		t.seekEdge(p, d)
	} else if t.Seek(p, g.Key).Payload != nil && g.After {
		p[0].slot++
	}
}

// Scan walks the entries in one direction. It is valid while the tree's Version
// stays the same.
type Scan struct {
	path          Path
	direction     Direction
	leavesCrossed int
	ahead         *lookahead
}

// Start begins a scan at a gap.
func (t *Tree) Start(s *Scan, from *Gap, d Direction) {
	s.direction, s.leavesCrossed = d, 0
	t.seekGap(&s.path, from, d)
}

// Slice is consecutive entries of a leaf, valid until the tree changes or spills.
type Slice struct {
	t        *Tree
	leaf     node.Node
	first    Entry
	from, to int
}

// Next stores the next entries of a scan, at most that many, in next. It reports
// false once it has reached end, which must stay the same.
func (t *Tree) Next(s *Scan, end *Gap, most int, next *Slice) bool {
	if t.height == 0 {
		return false
	}
	at := &s.path[0]
	if s.direction.atLastSlot(*at) {
		if !t.stepLeaf(&s.path, s.direction) {
			return false
		}
		t.lookAhead(s, end)
	}
	from, to := int(at.slot), at.hint.Len()
	if s.direction == Backward {
		from, to = 0, int(at.slot)
	}
	if end.Set {
		stop, e := t.search(&descent{at: at.child, knots: t.leafKnots(at.child)}, 0, end.Key)
		if e.Payload != nil && end.After {
			stop++
		}
		if s.direction == Forward {
			to = max(from, min(to, stop))
		} else {
			from = min(to, max(from, stop))
		}
	}
	if s.direction == Forward {
		to = min(to, from+most)
		at.slot = int32(to)
	} else {
		from = max(from, to-most)
		at.slot = int32(from)
	}
	l := &t.layouts[0]
	next.leaf = t.visit(at.child, l)
	next.t, next.first, next.from, next.to = t, Entry{l.Payload(next.leaf, from), at.group}, from, to
	return from < to
}

// leafKnots returns a leaf's own first and last word as its knots.
func (t *Tree) leafKnots(c child) node.Knots {
	if !t.words() {
		return node.Knots{}
	}
	l := t.layout(0)
	n := t.visit(c, l)
	return node.Knots{Low: l.Word(n, 0) - 1, High: l.Word(n, max(c.hint.Len()-1, 0))}
}

// At returns the entry that p leads to.
func (t *Tree) At(p *Path) Slice {
	l, slot := &t.layouts[0], int(p[0].slot)
	n := t.visit(p[0].child, l)
	return Slice{t, n, Entry{l.Payload(n, slot), p[0].group}, slot, slot + 1}
}

// Len returns the number of entries.
func (s *Slice) Len() int { return s.to - s.from }

// Entry returns entry i. The payloads are contiguous.
func (s *Slice) Entry(i int) Entry {
	return Entry{raw.Add(s.first.Payload, i*s.t.payloadBytes), s.first.group}
}

// FixedKeys returns the first of the slice's words or held keys, each that wide.
func (s *Slice) FixedKeys(width int) *byte {
	return raw.Add(s.t.layouts[0].Words(s.leaf), s.from*width)
}

// Word returns word i.
func (s *Slice) Word(i int) int64 { return s.t.layouts[0].Word(s.leaf, s.from+i) }

// Lends reports whether the slice's keys can be kept as they lie in the leaf.
// If so, key i is keys.At(first+i).
func (s *Slice) Lends() (keys node.WholeKeys, first int, ok bool) {
	if !s.t.lendsKeys() || s.t.records.Len() > 0 {
		return keys, 0, false
	}
	return s.t.layouts[0].WholeKeys(s.leaf), s.from, true
}

// AppendKey appends the whole of slotted key i to dst.
func (s *Slice) AppendKey(dst []byte, i int) []byte {
	extended := s.t.layouts[0].AppendKey(dst, s.leaf, s.from+i)
	if len(extended)-len(dst) > s.t.inlineBytes {
		return s.t.expandKey(extended, len(dst))
	}
	return extended
}

// Key returns key i. A slotted one is appended to buffer, and a held one is a view of the leaf.
func (s *Slice) Key(buffer []byte, i int) node.Key {
	return s.t.keyAt(buffer, s.t.layout(0), s.leaf, s.from+i)
}

func (t *Tree) keyAt(buffer []byte, l *node.Layout, n node.Node, slot int) node.Key {
	switch t.spec.Keys {
	case node.Slotted:
		return node.Key{Bytes: t.expandKey(l.AppendKey(buffer, n, slot), len(buffer))}
	case node.Held:
		return t.HeldKey(t.heldKeyAt(l, n, slot))
	default:
		return node.Key{Word: l.Word(n, slot)}
	}
}
