package spill

// releaseStepBytes is the most memory, and the most of the file, that one trim
// gives back, unless all of it is free or the write has itself freed more.
const releaseStepBytes = 32 << 20

// Trim spills groups until the budget has room for the next operation, and
// takes a bounded step in giving back memory and file space, which may move cold
// groups. Only Trim and Close spill, so a group that has been made writable
// stays in memory until one of them is called.
func (t *Table) Trim() {
	if t.pool != nil && t.pool.needsTrim {
		t.pool.trim()
	}
}

// trim restores the budget, and takes one bounded step of each kind of
// housekeeping. What is left waits for the next trim.
func (p *pool) trim() {
	groups := p.groups()
	freed := p.groupsAtTrim - groups
	p.groupsAtTrim = groups

	p.keepBudget()
	p.frames.releaseIdle(p.budget - p.usedBytes())
	p.needsTrim = p.err != nil || p.frames.surplus() > 0
	if p.lasting != nil { // whose owner compacts it
		return
	}
	if freed >= 0 { // a table that is growing fills the gaps by itself
		p.compact(p.frames.bytes(freed))
	}
	// An empty file that is refusing writes would be grown and mapped again by the next attempt.
	refusing := p.err != nil && p.file.extents.used == 0
	if !refusing && p.file.shrink(releaseStepBytes+p.frames.bytes(max(freed, 0))) {
		p.refreshAddresses()
	}
	p.needsTrim = p.err != nil || p.frames.surplus() > 0 || p.compactionDue() || p.file.shrinkTo(releaseStepBytes) < p.file.size
}
