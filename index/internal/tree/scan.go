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

// Before reports whether g comes before other. Both are Set.
func (g *Gap) Before(other *Gap) bool {
	order := CompareKeys(g.Key, other.Key)
	return order < 0 || order == 0 && !g.After && other.After
}

// CompareKeys orders two whole keys of one kind.
func CompareKeys(a, b node.Key) int {
	return cmp.Or(cmp.Compare(a.Word, b.Word), bytes.Compare(a.Bytes, b.Bytes))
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

// Next returns the next entries of a scan, in ascending order: at most that
// many, and none once it has reached end, which must stay the same.
func (t *Tree) Next(s *Scan, end *Gap, most int) Slice {
	if t.height == 0 {
		return Slice{}
	}
	at := &s.path[0]
	if s.direction.atLastSlot(*at) {
		if !t.stepLeaf(&s.path, s.direction) {
			return Slice{}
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
	return t.slice(at.child, from, to)
}

// leafKnots returns a leaf's own first and last word as its knots.
func (t *Tree) leafKnots(c child) node.Knots {
	l := t.layout(0)
	n := t.visit(c, l)
	return node.Knots{Low: l.Word(n, 0) - 1, High: l.Word(n, max(c.hint.Len()-1, 0))}
}

// At returns the entry that p leads to.
func (t *Tree) At(p *Path) Slice { return t.slice(p[0].child, int(p[0].slot), int(p[0].slot)+1) }

func (t *Tree) slice(c child, from, to int) Slice {
	l := t.layout(0)
	n := t.visit(c, l)
	return Slice{t, n, Entry{l.Payload(n, from), c.group}, from, to}
}

// Len returns the number of entries.
func (s *Slice) Len() int { return s.to - s.from }

// Entry returns entry i. The payloads are contiguous.
func (s *Slice) Entry(i int) Entry {
	return Entry{raw.Add(s.first.Payload, i*s.t.payloadBytes), s.first.group}
}

// Words returns the keys of a slice of a tree of words that are the size of a W.
func Words[W any](s *Slice) []W {
	return raw.Slice[W](s.t.layout(0).Words(s.leaf), s.to)[s.from:]
}

// AppendKeys appends all the slotted keys to dst, and the length of dst after
// each to ends.
func (s *Slice) AppendKeys(dst []byte, ends []int) ([]byte, []int) {
	if s.t.records.Len() == 0 { // so no key is long
		return s.t.layout(0).AppendKeys(dst, ends, s.leaf, s.from, s.to)
	}
	for i := range s.Len() {
		dst = s.AppendKey(dst, i)
		ends = append(ends, len(dst))
	}
	return dst, ends
}

// AppendKey appends the whole of slotted key i to dst.
func (s *Slice) AppendKey(dst []byte, i int) []byte {
	return s.t.expandKey(s.t.layout(0).AppendKey(dst, s.leaf, s.from+i), len(dst))
}
