package spill

import (
	"fmt"
	"os"

	"github.com/fpbtree/fpbtree/internal/osmem"
)

// Budget bounds the memory of a table and its clones.
type Budget struct {
	MemoryBytes int64
	FileBytes   int64 // 0: no limit
	Dir         string
}

// OpenTable returns an empty table that spills to a new file. groupBytes is a
// multiple of the OS page.
func OpenTable(groupBytes int, b Budget) (Table, error) {
	if err := os.MkdirAll(b.Dir, 0o700); err != nil {
		return Table{}, err
	}
	scratch, err := osmem.CreateScratch(b.Dir)
	if err != nil {
		return Table{}, err
	}
	p := &pool{
		budget: b.MemoryBytes,
		frames: frames{size: groupBytes},
		file:   file{system: scratch, extentBytes: groupBytes, limit: b.FileBytes},
		tables: 1,
	}
	return Table{groupBytes: groupBytes, pool: p}, nil
}

// Budgeted reports whether the table has a budget.
func (t *Table) Budgeted() bool { return t.pool != nil }

// SetStrict chooses what happens when a group needs memory while spilling is
// failing: a strict table fails with ErrFull, and another goes over budget.
func (t *Table) SetStrict(strict bool) { t.strict = strict }

// Trim spills groups until the budget has room for the next operation, and
// gives back what is no longer needed. Groups never spill at any other time, so
// an operation keeps all that it has made writable.
func (t *Table) Trim() {
	if t.pool != nil && t.pool.untidy {
		t.pool.trim()
	}
}

// Err returns why spilling is failing, or nil.
func (t *Table) Err() error {
	if t.pool == nil {
		return nil
	}
	return t.pool.err
}

// Spills returns how many groups the table and its clones have spilled. While
// it stays the same, what was writable still is.
func (t *Table) Spills() uint64 {
	if t.pool == nil {
		return 0
	}
	return t.pool.spills
}

// Crowded reports whether clones' tables have taken much more of the budget
// since it last said so. The collector feels no pressure from a budget, so some
// of them may be unreachable, and waiting for a cycle that is far off.
func (t *Table) Crowded() bool {
	p := t.pool
	if p == nil || p.tables <= 2 || p.tableBytes-p.leastTableBytes < max(p.budget/8, p.leastTableBytes/4) {
		return false
	}
	p.leastTableBytes = p.tableBytes
	return true
}

// IsCold reports whether a group is in the file.
func (t *Table) IsCold(g Group) bool { return t.has(g) && t.entry(g).home == inFile }

// Verify fails if a group is cold and its checksum is wrong.
func (t *Table) Verify(g Group) {
	if t.IsCold(g) {
		e := t.entry(g)
		verify(g, t.pool.file.read(extent(e.place)), e.sum)
	}
}

// Advise asks the OS to read a cold group, without waiting for it.
func (t *Table) Advise(g Group) {
	if bytes := t.mapped(g); bytes != nil {
		osmem.WillNeed(bytes)
	}
}

// NeedsDisk reports whether reading a group may have to wait for the disk.
func (t *Table) NeedsDisk(g Group) bool {
	bytes := t.mapped(g)
	return bytes != nil && !osmem.Resident(bytes)
}

func (t *Table) mapped(g Group) []byte {
	if !t.IsCold(g) {
		return nil
	}
	return t.pool.file.mapped(extent(t.entry(g).place))
}

// Usage is what a table holds. Under a budget, all but the numbers of groups
// are those of the table and its clones together.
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
		u.MemoryBytes, u.FileBytes = p.held(), p.file.size
		u.Spills, u.Promotions = p.spills, p.promotions
	}
	return u
}

// Check verifies the checksum of every cold group, and that each frame and
// extent of the pool has an owner.
func (t *Table) Check() {
	p := t.pool
	if p == nil {
		return
	}
	for g := range Group(len(t.chunks) * chunkGroups) {
		t.Verify(g)
	}
	var hot, cold int
	for number, versions := range p.versions {
		for v, c := range versions {
			for i, e := range c.entries {
				if heldBy(versions[:v], i, e) {
					continue
				}
				switch g := Group(number*chunkGroups + i); {
				case e.home == inFrame && p.frames.all[e.place].group == g:
					hot++
				case e.home == inFile && p.file.extents.has(extent(e.place)):
					cold++
				case e.home != nowhere:
					Corrupt("group %d does not own its place", g)
				}
			}
		}
	}
	if hot != p.frames.inUse() || cold != p.file.extents.used {
		Fail(fmt.Errorf("%w: groups hold %d of %d frames and %d of %d extents",
			ErrCorrupt, hot, p.frames.inUse(), cold, p.file.extents.used))
	}
}
