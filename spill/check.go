package spill

import (
	"fmt"
	"slices"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// Check verifies the checksum of every cold group, and that each frame and
// extent of the pool has an owner.
func (t *Table) Check() {
	var bytes []byte
	for g := range Group(len(t.directory) * chunkGroups) {
		if t.IsCold(g) {
			e := t.entry(g)
			bytes = slices.Grow(bytes[:0], t.groupBytes)[:t.groupBytes]
			t.pool.file.mustRead(extent(e.location), bytes)
			e.verifyGroup(g, bytes)
		}
	}
	t.backend().check()
}

func (p *pool) check() {
	var hot, cold int
	for number, versions := range p.versions {
		for v, c := range versions {
			for i, e := range c.entries {
				if heldBy(versions[:v], i, e) {
					continue
				}
				switch g := Group(number*chunkGroups + i); {
				case e.home == inFrame && p.frames.all[e.location].group == g:
					hot++
				case e.home == inFile && p.file.extents.cold.has(extent(e.location)):
					cold++
				case e.home != nowhere:
					fault.Corrupt("group %d does not own its place", g)
				}
			}
		}
	}
	if hot != p.frames.inUse() || cold != p.file.extents.used {
		fault.Fail(fmt.Errorf("%w: groups hold %d of %d frames and %d of %d extents",
			fault.ErrCorrupt, hot, p.frames.inUse(), cold, p.file.extents.used))
	}
}
