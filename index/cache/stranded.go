package cache

// An entry in memory must outlast those that are only on the disk, but a write
// can afford only so many rescues. Beyond them the entry is stranded: it loses
// its record, keeps its locator and timer, and lasts as long as it is in memory.

// strand reports whether the entry of r, which has left the log, may stay without it.
func (d *disk[V]) strand(r rescue) bool {
	if !d.mayStrand || d.ledger.clock.passed(r.locator.deadline) {
		return false
	}
	e, inMemory := d.memory.entries.Get(r.key)
	if inMemory {
		d.stranded[e.key()] = e
		d.liveBytes -= r.locator.size
	}
	return inMemory
}

func (d *disk[V]) isStranded(key string) bool { return d.stranded[key] != nil }

// evictAnyStranded is the last resort, for a map that is full though its log is spent.
func (d *disk[V]) evictAnyStranded() (found bool) {
	for key := range d.stranded {
		d.forget(key, Evicted)
		d.memory.Remove(key, Deleted)
		return !d.isStranded(key) // a damaged map may have lost the locator
	}
	return false
}
