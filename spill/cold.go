package spill

import "github.com/fpbtree/fpbtree/spill/osmem"

// IsCold reports whether a group is in the file.
func (t *Table) IsCold(g Group) bool { return t.has(g) && t.entry(g).home == inFile }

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
	return t.pool.file.mapped(extent(t.entry(g).location))
}
