package tree

import (
	"slices"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// plan says over what to spread the entries of a range of leaves: at most
// that many leaves of the group they are in, or else that many whole groups.
type plan struct {
	childRange
	leaves, groups int
	// cut, unless 0, is how many entries go to the first of two leaves.
	cut int
}

// keptStreak is the streak of a leaf that is being spread, with its place among all the entries. A series
// that lost its streak whenever a neighbour overflowed would never earn a leaf of its own.
type keptStreak struct {
	at, length int
	ascends    bool
}

// leastKeptStreak spares random inserts the work.
const leastKeptStreak = 4

// spread evens out the entries of some leaves over the same or another number
// of leaves. Every share and merge of leaves and of their groups is this one
// step, and every split but for splitLeaf's. If added is not nil it is inserted where the owned path p leads,
// and p then leads to it.
func (t *Tree) spread(p *Path, plan plan, added *node.Key) outcome {
	s := beginStep()
	defer t.endStep(s)
	f, l := t.siblings(p), t.layout(0)
	s.sources = append(s.sources[:0], f.children[plan.from:plan.to]...)
	for _, c := range s.sources {
		t.Table.Writable(c.Group())
	}

	addedAt := -1
	s.entries.Reset(l)
	s.streaks = s.streaks[:0]
	for i, c := range s.sources {
		if slot, length, ascends := l.LastStreak(t.node(c)); length >= leastKeptStreak {
			s.streaks = append(s.streaks, keptStreak{s.entries.Len() + slot, length, ascends})
		}
		if i+1 < len(s.sources) {
			l.Prefetch(t.node(s.sources[i+1]))
		}
		if added != nil && plan.from+i == f.slot {
			addedAt = s.entries.Len() + p[0].Slot
			t.gather(&s.entries, c, added, p[0].Slot)
		} else {
			t.gather(&s.entries, c, nil, 0)
		}
	}
	var ends []int
	if plan.cut > 0 {
		ends = s.entries.CutAt(s.ends[:0], plan.cut)
	} else {
		ends = s.entries.Cut(s.ends[:0], max(plan.leaves, plan.groups*t.leavesPerGroup), f.load(plan.childRange))
	}
	if ends == nil {
		return noFit
	}
	s.ends = ends
	t.chooseTargets(s, f, plan)
	if !t.relink(s, p, plan.childRange) {
		return parentFull
	}
	s.commit()

	from := 0
	for i, c := range s.targets {
		l.Write(t.node(c), &s.entries, from, ends[i])
		if from <= addedAt && addedAt < ends[i] {
			p[1].Slot, p[0] = plan.from+i, node.Step{Child: c, Slot: addedAt - from}
		}
		for _, k := range s.streaks {
			if from <= k.at && k.at < ends[i] {
				l.SetStreak(t.node(c), k.at-from, k.length, k.ascends)
			}
		}
		from = ends[i]
	}
	t.rehintChildren(p, 1, plan.from, plan.from+len(s.targets))
	t.retireUnused(s.sources, s.targets)
	for i, c := range s.sources {
		inGroup := func(other node.Child) bool { return other.Group() == c.Group() }
		if (i == 0 || !inGroup(s.sources[i-1])) && !slices.ContainsFunc(s.targets, inGroup) {
			t.Table.Free(c.Group())
		}
	}
	return done
}

// gather appends a leaf's entries to a run, with added, if any, in that slot.
func (t *Tree) gather(r *node.Run, c node.Child, added *node.Key, slot int) {
	n := t.node(c)
	if added != nil {
		r.AddKeys(n, 0, slot)
		r.AddPayloads(n, 0, slot)
		r.AddEntry(*added)
	}
	r.AddKeys(n, slot, c.Len())
	r.AddPayloads(n, slot, c.Len())
}

// chooseTargets finds a writable node for each piece.
func (t *Tree) chooseTargets(s *scratch, f siblings, plan plan) {
	l, pieces := t.layout(0), len(s.ends)
	if plan.groups == 0 {
		s.targets = append(s.targets[:0], s.sources[:min(pieces, len(s.sources))]...)
		if len(s.targets) < pieces {
			s.targets = append(s.targets, t.freeLeaf(f, f.groupOf(plan.from)))
		}
		return
	}
	first, last := s.sources[0].Group(), s.sources[len(s.sources)-1].Group()
	groups := min(plan.groups, pieces)
	s.targets = s.targets[:0]
	for i := range groups {
		var g spill.Group
		switch {
		case i == 0:
			g = first
		case i == groups-1 && last != first:
			g = last
		default:
			g = t.newLeafGroup(s, t.leavesPerGroup)
		}
		leaves := (i+1)*pieces/groups - len(s.targets)
		t.Table.Grow(g, t.leafGroupBytes(leaves))
		for index := range leaves {
			s.targets = append(s.targets, childAt(g, index, l))
		}
	}
}

// relink replaces a range of the leaf parent's children with the targets, if
// they fit. It is the first change that spread makes, and the last that can fail.
func (t *Tree) relink(s *scratch, p *Path, old childRange) bool {
	l := t.layout(1)
	s.links.Reset(l)
	for i, c := range s.targets {
		if i > 0 {
			cut := s.ends[i-1]
			s.links.AddKey(t.separator(s, s.entries.Key(cut-1), s.entries.Key(cut)))
		}
		addLink(&s.links, c)
	}
	parent := t.node(p[1].Child)
	s.oldRecords = s.oldRecords[:0]
	t.eachKeyRecord(l, parent, old.from, old.to-1, func(ref *record.Ref) { s.oldRecords = append(s.oldRecords, *ref) })
	if !l.Splice(parent, old.from, old.len()-1, &s.links, &s.spare) {
		return false
	}
	t.changed()
	for i := range s.oldRecords {
		t.records.Free(&s.oldRecords[i])
	}
	return true
}

// rehintChildren brings what the node at that level of p knows of its hot
// children [from, to) up to date, and what its own parent knows of it.
func (t *Tree) rehintChildren(p *Path, level, from, to int) {
	l, below := t.layout(level), t.layout(level-1)
	n, knots := t.node(p[level].Child), t.knotsAt(p, level)
	for slot := from; slot < to; slot++ {
		c := childOf(l, n, slot)
		c.SetHint(below.Hint(t.node(*c), l.Narrow(n, l.Len(n), slot, knots)))
		if level > 1 {
			t.branchesOf(n)[slot].entries = int64(t.entriesBelow(t.node(*c), level-1, 0, c.Len()+1))
		}
	}
	t.rehint(p, level)
}
