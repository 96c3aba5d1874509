package index

import "github.com/fpbtree/fpbtree/internal/mem"

// Stats describes a map. Under a budget, MemoryBytes, SpillBytes, Spills and
// Promotions are those of the map and its clones together.
type Stats struct {
	// NodeBytes is the size of a leaf, and GroupBytes that of a page group. Hot
	// groups are in memory, and cold ones in the spill file.
	Len, Height, NodeBytes, GroupBytes, HotGroups, ColdGroups int
	// MemoryBytes is all that the map holds in memory, apart from what its
	// values point to; without a budget, its keys' text is estimated. SpillBytes is the size of the file.
	MemoryBytes, SpillBytes int64
	// Spills counts groups written to the file, and Promotions those brought back.
	Spills, Promotions uint64
}

// Trace is the work that [Map.Explain] counts.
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
	return Stats(m.reader().Stats())
}

// SpillErr returns why spilling is failing, as an *Error that wraps
// ErrSpillFull, or nil. Each write tries to spill again.
func (m *Map[K, V]) SpillErr() error {
	return m.reader().SpillErr()
}

// Check verifies every invariant of the map and the checksum of every cold
// group. It reads the whole map.
func (m *Map[K, V]) Check() error {
	return m.reader().Check()
}

// Explain counts the work of finding k by a scalar search, which compares one key
// at a time. No real lookup runs that search, so use the counts to compare keys
// and tunings, not to predict Get's time. It ignores writes that are still
// pending in a budgeted map's buffer.
func (m *Map[K, V]) Explain(k K) Trace {
	return Trace(m.reader().Explain(mem.Cast[mem.Key](&k)))
}
