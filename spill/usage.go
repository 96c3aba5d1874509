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
	var u Usage
	for _, c := range t.chunks {
		u.HotGroups += c.hot
		u.ColdGroups += c.cold
		if t.pool == nil {
			u.MemoryBytes += c.heapBytes + int64(c.overhead())
			for _, side := range c.sides {
				u.MemoryBytes += int64(sideBytes(side))
			}
		}
	}
	if p := t.pool; p != nil {
		u.MemoryBytes, u.FileBytes = p.residentBytes(), p.file.size
		u.Spills, u.Promotions = p.spills, p.promotions
	}
	return u
}

// Room returns the budget; what is left of it for Data and Blob groups, with all
// Routing groups in memory; and the bytes of all groups, hot and cold, that share it.
func (t *Table) Room() (budget, left, stored int64) {
	p := t.pool
	if p == nil {
		return 0, 0, 0
	}
	left = p.budget - p.bookkeeping() - p.frames.bytes(p.frames.spillingLast()+p.coldRouting)
	return p.budget, left, p.frames.bytes(p.frames.inUse() + p.file.extents.used)
}
