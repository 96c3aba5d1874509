package index

import "github.com/fpbtree/fpbtree/index/internal/raw"

// Stats describes a map. Under a budget, MemoryBytes, SpillBytes, Spills and
// Promotions are those of the map and its clones together.
type Stats struct {
	// NodeBytes is the size of a leaf. Hot groups are in memory, and cold ones
	// in the spill file.
	Len, Height, NodeBytes, GroupBytes, HotGroups, ColdGroups int
	// MemoryBytes is all that the map holds in memory, apart from what its
	// values point to. SpillBytes is the size of the file.
	MemoryBytes, SpillBytes int64
	// Spills counts groups written to the file, and Promotions those brought back.
	Spills, Promotions uint64
}

// Trace is the work of one lookup.
type Trace struct {
	// The nodes, groups and cold groups visited.
	Nodes, Groups, ColdGroups int
	// Probes counts the keys compared.
	Probes int
	// BytesCompared counts the bytes of variable-length keys that were looked
	// at, up to the first difference in each comparison.
	BytesCompared int
}

// Stats returns the map's statistics, even after Close.
func (m *Map[K, V]) Stats() Stats {
	op := operation{name: "Stats"}
	defer m.end(&op, nil)
	if m.core == nil {
		m = m.read(&op)
	} else {
		m.readLock(&op)
	}
	c := m.core
	if c.Geometry == nil { // a zero Map that was closed
		return Stats{}
	}
	u := c.Table.Usage()
	if !c.closed {
		u.MemoryBytes += int64(raw.Size[Map[K, V]]() + raw.Size[core]())
		if c.lock != nil {
			u.MemoryBytes += int64(c.lock.Bytes())
		}
	}
	return Stats{
		Len: c.Len(), Height: c.Height(), NodeBytes: c.NodeBytes(), GroupBytes: c.GroupBytes(),
		HotGroups: u.HotGroups, ColdGroups: u.ColdGroups, MemoryBytes: u.MemoryBytes, SpillBytes: u.FileBytes,
		Spills: u.Spills, Promotions: u.Promotions,
	}
}

// SpillErr returns why spilling is failing, as an *Error that wraps
// ErrSpillFull, or nil. Each write tries again.
func (m *Map[K, V]) SpillErr() error {
	if m.core == nil {
		return nil
	}
	op := operation{name: "SpillErr"}
	defer m.end(&op, nil)
	m.readLock(&op)
	if err := m.core.Table.Err(); err != nil {
		return &Error{"spill", err}
	}
	return nil
}

// Check verifies every invariant of the map and the checksum of every cold
// group. It reads the whole map.
func (m *Map[K, V]) Check() (err error) {
	op := operation{name: "Check"}
	defer m.end(&op, &err)
	m.read(&op).core.Check()
	return nil
}

// Explain looks k up by the scalar search, and counts the work.
func (m *Map[K, V]) Explain(k K) Trace {
	op := operation{name: "Explain"}
	defer m.end(&op, nil)
	m = m.read(&op)
	t := m.core.Explain(m.schema.keys.encode(&op, &k))
	return Trace{Nodes: t.Nodes, Groups: len(t.Groups), ColdGroups: t.ColdGroups, Probes: t.Probes, BytesCompared: t.Bytes}
}
