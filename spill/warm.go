package spill

import "github.com/fpbtree/fpbtree/internal/fault"

// Warming brings the groups of one class back into memory after a file has been opened,
// while the budget has room to spare. They stay clean, so they need not be written again.
type Warming struct {
	Class   Class
	next    Group
	fetched []Group
}

// Warm takes a step, and reports whether there are more. The caller waits for f before the next.
func (t *Table) Warm(w *Warming, f *Fetch) (more bool) {
	p := t.pool
	for _, g := range w.fetched {
		if t.IsCold(g) && p.canWarm() {
			_ = fault.Catch(func() { p.warm(g, *t.entry(g)) }) // a read that needs the group reports any damage
		}
	}
	w.fetched = w.fetched[:0]
	for ; int(w.next) < len(t.directory)*chunkGroups && len(w.fetched)*t.groupBytes < 4*stepBytes && p.canWarm(); w.next++ {
		if t.IsCold(w.next) && t.entry(w.next).class == w.Class {
			t.Ask(f, w.next, 0, t.groupBytes)
			t.Await(f, w.next, 0, t.groupBytes)
			w.fetched = append(w.fetched, w.next)
		}
	}
	return len(w.fetched) > 0
}

// FitsBudget reports whether all the groups could be in memory.
func (t *Table) FitsBudget() bool {
	return t.pool.bookkeeping()+t.pool.frames.bytes(t.pool.groups()) < t.pool.warmBytes()
}

func (p *pool) warmBytes() int64 { return p.budget - p.budget/16 - p.frames.bytes(headroomFrames) }

func (p *pool) canWarm() bool { return p.usedBytes() < p.warmBytes() }

func (p *pool) warm(g Group, cold entry) {
	at := extent(cold.location)
	if !p.file.extents.kept.has(at) { // it has been written since
		return
	}
	frame, err := p.frames.next()
	if err != nil {
		fault.Fail(err)
	}
	p.file.mustRead(at, frame)
	cold.verifyGroup(g, frame)
	hot := cold
	address := p.take(g, &hot)
	number := frameNumber(hot.location)
	p.frames.all[number].copy, p.frames.all[number].seal = at, cold.seal
	p.frames.setState(number, clean)
	p.move(g, cold, hot, address)
}
