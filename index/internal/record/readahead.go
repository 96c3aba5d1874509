package record

import "github.com/fpbtree/fpbtree/spill"

// groupsPerSample trades system calls against the faults before a ReadAhead begins.
const groupsPerSample = 16

// ReadAhead is the state of one reader's requests to the OS, and starts as the
// zero value. Asking for a group costs as much as reading it from the page
// cache, so a reader only samples groups until it meets one that is not there.
type ReadAhead struct {
	last       spill.Group
	coldGroups int
	needsDisk  bool
}

// Advise asks the OS for a record that is about to be read, without waiting. It
// returns the record's length, by which a scan can limit how far it asks ahead.
func (h *Heap) Advise(a *ReadAhead, r *Ref) (length int) {
	at := r.location()
	if h.NoReadAhead || !h.table.HasCold() {
		return at.length
	}
	rest := at.length
	for g := at.chain; rest >= h.chainBytes(); rest -= h.chainBytes() {
		h.adviseGroup(a, g)
		g = spill.Group(h.table.Note(g))
	}
	if rest > 0 {
		h.adviseGroup(a, at.cells)
	}
	return at.length
}

func (h *Heap) adviseGroup(a *ReadAhead, g spill.Group) {
	if a.coldGroups > 0 && g == a.last || !h.table.IsCold(g) {
		return
	}
	a.needsDisk = a.needsDisk || a.coldGroups%groupsPerSample == 0 && h.table.NeedsDisk(g)
	a.last, a.coldGroups = g, a.coldGroups+1
	if a.needsDisk {
		h.table.Advise(g)
	}
}

// locateWhole returns the location of a record that is about to be read to its end.
func (h *Heap) locateWhole(r *Ref) location {
	at := r.location()
	if at.length >= h.chainBytes() {
		h.Advise(new(ReadAhead), r)
	}
	return at
}
