package tree

import (
	"github.com/fpbtree/fpbtree/node"
)

// splitAtKey ends the leaf on p at a new key, which continues a streak of keys in that
// direction. The streak then leaves full leaves behind it, and has no others' keys to shift.
func (t *Tree) splitAtKey(p *Path, stored node.Key, streak streak) outcome {
	slot, count := p[0].Slot, p[0].Len()
	cut := min(slot+1, count)
	if streak.direction == Backward {
		cut = max(slot, 1)
	}
	if t.slotted() && slot > 0 && slot < count { // whose halves must be written anew, and may not fit
		t.needFreeLeaf(p)
		leaf := p[1].Slot
		return t.spread(p, plan{childRange: childRange{leaf, leaf + 1}, leaves: 2, cut: cut}, &stored)
	}
	return t.splitLeaf(p, stored, cut, streak)
}

// splitLeaf divides the keys of the leaf on the owned path p, with a new one, between it and
// a new leaf, and leads p to that key. The left one gets cut keys. Unlike spread, it moves only the
// keys that change leaf, and for a slotted leaf there must be none.
func (t *Tree) splitLeaf(p *Path, stored node.Key, cut int, streak streak) outcome {
	s := beginStep()
	defer t.endStep(s)
	l, old, slot := t.layout(0), p[0].Child, p[0].Slot
	stay, side := cut, Forward // stay is how many of the old keys end up on the left
	if slot < cut {
		stay--
	}
	if stay == 0 {
		side = Backward
	}
	pair := [2]node.Child{old, t.leafBeside(s, p, side, streak)}
	fresh := pair[1]
	if side == Backward {
		pair = [2]node.Child{fresh, old}
	}
	if !t.spliceTwo(s, p, 1, pair, t.separatorAt(s, p, stored, cut, streak.direction)) {
		return parentFull
	}
	s.commit()

	first := p[1].Slot
	if slot < cut {
		p[0].Child = pair[0]
	} else {
		p[0], p[1].Slot = node.Step{Child: pair[1], Slot: slot - stay}, p[1].Slot+1
	}
	if stay == 0 || stay == old.Len() {
		t.writeAlone(s, fresh, stored)
	} else {
		l.Take(t.node(fresh), l, t.node(old), stay)
		l.Insert(t.node(p[0].Child), p[0].Slot, stored, l.Room())
	}
	t.rehintChildren(p, 1, first, first+2)
	if streak.direction != 0 && !t.leafAtEdge(p, streak.direction) { // the streak's keys will crowd one end of the knots' span
		t.link(p, 0).Curve()
	}
	return done
}

// separatorAt returns the separator that follows the first cut keys of the leaf on p, counting a new one.
func (t *Tree) separatorAt(s *scratch, p *Path, stored node.Key, cut int, streak Direction) node.Key {
	var (
		sides   [2]node.Key
		buffers [2][node.ShortKeyBytes]byte
	)
	for i := range sides {
		switch at, slot := cut-1+i, p[0].Slot; {
		case at == slot:
			sides[i] = stored
		case at < slot:
			sides[i] = t.layout(0).Key(buffers[i][:0], t.node(p[0].Child), at)
		default:
			sides[i] = t.layout(0).Key(buffers[i][:0], t.node(p[0].Child), at-1)
		}
	}
	if t.words() && streak == Forward && p[0].Slot < cut { // so that the streak's next keys go to the left leaf too
		return node.Key{Word: sides[1].Word - 1}
	}
	return t.separator(s, sides[0], sides[1])
}

// leafBeside returns an unused leaf that may go on one side of the leaf on p.
func (t *Tree) leafBeside(s *scratch, p *Path, side Direction, streak streak) node.Child {
	f := t.siblings(p)
	if group := f.groupOf(f.slot); group.len() == t.leavesPerGroup {
		beyond := group.beyond(f.slot, side)
		if beyond.len() == 0 {
			leaves := 1 // a group grows by being copied, which only a long streak is sure to make it do
			if streak.outlasts(4 * t.leavesPerGroup * t.mostKeys) {
				leaves = t.leavesPerGroup
			}
			return node.ChildAt(t.newLeafGroup(s, leaves), 0)
		}
		t.moveToNewGroup(p, beyond)
	}
	return t.freeLeaf(f, f.groupOf(f.slot))
}

// needFreeLeaf makes room for another leaf in the group of the one on p.
func (t *Tree) needFreeLeaf(p *Path) {
	f := t.siblings(p)
	group := f.groupOf(f.slot)
	if group.len() < t.leavesPerGroup {
		return
	}
	if after := group.beyond(f.slot, Forward); after.len() > 0 {
		t.moveToNewGroup(p, after)
	} else {
		t.moveToNewGroup(p, group.beyond(f.slot, Backward))
	}
}

// beyond returns the children of a range that lie on one side of a slot.
func (r childRange) beyond(slot int, side Direction) childRange {
	if side == Forward {
		return childRange{slot + 1, r.to}
	}
	return childRange{r.from, slot}
}

// moveToNewGroup moves the first or the last leaves of the group on the owned path p to a group of their own.
func (t *Tree) moveToNewGroup(p *Path, leaves childRange) {
	s := beginStep()
	defer t.endStep(s)
	l, g := t.layout(0), t.newLeafGroup(s, leaves.len())
	s.commit()
	t.changed()
	children := t.siblings(p).children[leaves.from:leaves.to]
	for i, old := range children {
		children[i] = childAt(g, i, l)
		children[i].SetHint(old.Hint())
		l.Copy(t.node(children[i]), t.node(old))
		t.retire(old, l)
	}
}
