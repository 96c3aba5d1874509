package spill

// Usage is what a table holds. Under a budget, every field but HotGroups and
// ColdGroups covers the table and its clones together.
type Usage struct {
	HotGroups, ColdGroups  int
	MemoryBytes, FileBytes int64
	Spills, Promotions     uint64
}

// Usage returns what the table holds.
func (t *Table) Usage() Usage {
	u := t.backend().usage(t.directory)
	for number := range t.directory {
		c := t.directory.chunk(number)
		u.HotGroups += c.hot
		u.ColdGroups += c.cold
	}
	return u
}

func (p *pool) usage(directory) Usage {
	return Usage{MemoryBytes: p.residentBytes(), FileBytes: p.file.size, Spills: p.spills, Promotions: p.promotions}
}

// Room returns the budget; what is left of it for Data and Records groups, with all
// Routing groups in memory; and the bytes of all groups, hot and cold, that share it.
func (t *Table) Room() (budget, left, stored int64) { return t.backend().room() }

func (p *pool) room() (budget, left, stored int64) {
	left = p.budget - p.bookkeeping() - p.frames.bytes(p.frames.spillingLast()+p.cold[Routing])
	return p.budget, left, p.frames.bytes(p.groups())
}
