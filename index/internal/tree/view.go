package tree

import (
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// A View is a scan's entries in one leaf of a tree without a budget. Unlike a Slice it
// fits in registers and needs no Scan, which makes short scans quicker.
type View struct {
	leaf node.Node
	// From and To are the slots between which the entries lie.
	From, To int
}

// IsLone reports whether the tree has entries, all in a lone leaf.
func (t *Tree) IsLone() bool { return t.lone && t.entries > 0 }

// ViewLone returns the entries between two gaps in a tree that IsLone.
func (t *Tree) ViewLone(lo, hi *Gap) View {
	from, to := 0, t.entries
	if lo.Set {
		from = t.loneSlot(lo)
	}
	if hi.Set {
		to = max(from, t.loneSlot(hi))
	}
	return View{leaf: node.At(t.loneLeaf, 0), From: from, To: to}
}

// loneSlot returns the number of entries before a gap.
func (t *Tree) loneSlot(g *Gap) (slot int) {
	var payload *node.Payload
	if t.words() {
		slot, payload = t.findLone(g.Key.Word)
	} else {
		var p Path
		payload = t.seek(&p, g.Key, toScan).Payload
		slot = p[0].Slot
	}
	if payload != nil && g.After {
		slot++
	}
	return slot
}

// SeeksQuickly reports whether ViewFrom may be called. A seek then costs so little
// that a scan which outlasts its first view can afford another.
func (t *Tree) SeeksQuickly() bool { return t.walkable && t.height > 0 }

// ViewFrom returns the first view of a scan from a gap that is Set, and whether the scan ends there.
func (t *Tree) ViewFrom(from, end *Gap, d Direction) (v View, isLast bool) {
	var p Path
	if t.walk(&p, from.Key.Word, toScan).Payload != nil && from.After {
		p[0].Slot++
	}
	return t.viewRest(p[0], end, d)
}

// ViewNext is Next for all the rest of a leaf. The view is empty only if it is the last.
func (t *Tree) ViewNext(s *Scan, end *Gap) (v View, isLast bool) {
	at := &s.path[0]
	if s.direction.atLastSlot(*at) && !t.nextLeaf(s, end) {
		return View{}, true
	}
	rest := *at
	at.Slot = s.direction.lastSlot(at.Child)
	return t.viewRest(rest, end, s.direction)
}

// viewRest returns a leaf's entries from a slot on, and whether end lies among them.
func (t *Tree) viewRest(at node.Step, end *Gap, d Direction) (v View, isLast bool) {
	leaf, first, limit := t.groupNode(at.Child), at.Slot, d.lastSlot(at.Child)
	if end.Set {
		stop := (&Slice{t: t, at: at.Child, leaf: leaf}).slotOf(end)
		isLast, limit = stop != limit, stop
	}
	if d == Forward {
		return View{leaf, first, max(first, limit)}, isLast
	}
	return View{leaf, min(first, limit), first}, isLast
}

// FirstIn returns the addresses of the key and the payload in slot From.
func (t *Tree) FirstIn(v View) (key *mem.Key, payload *node.Payload) {
	l := &t.layouts[0]
	return l.KeyAt(v.leaf, v.From), l.Payload(v.leaf, v.From)
}

// Nearest returns the addresses of the first key from key on in that direction, and of its payload, or nils.
// original is that of a node.Sought.
func (t *Tree) Nearest(key node.Key, original *mem.Key, d Direction) (found *mem.Key, payload *node.Payload) {
	if t.height == 0 {
		return nil, nil
	}
	var p Path
	if t.headed() {
		payload = t.FindHeaded(&p, node.Sought{Bytes: key.Bytes, Original: original})
	} else {
		payload = t.seek(&p, key, toLookUp).Payload
	}
	if payload == nil {
		if d.atLastSlot(p[0]) && !t.stepLeaf(&p, d) {
			return nil, nil
		}
		if d == Backward {
			p[0].Slot--
		}
	}
	return t.FirstIn(View{leaf: t.node(p[0].Child), From: p[0].Slot})
}
