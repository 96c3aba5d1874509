package spill

import "github.com/fpbtree/fpbtree/spill/osmem"

// Budget bounds the memory of a table and its clones.
type Budget struct {
	MemoryBytes int64
	FileBytes   int64  // bounds the file, unless it is 0
	Dir         string // holds the file, and is made if missing; "" means a temporary directory on a disk
}

// OpenTable returns an empty table that spills to a new file. groupBytes is a
// multiple of the OS page.
func OpenTable(groupBytes int, b Budget) (Table, error) {
	scratch, err := createFile(b.Dir)
	if err != nil {
		return Table{}, err
	}
	return openTable(scratch, groupBytes, b), nil
}

func openTable(system osmem.File, groupBytes int, b Budget) Table {
	p := &pool{
		budget: b.MemoryBytes,
		frames: frames{size: groupBytes},
		file:   file{system: system, extentBytes: groupBytes, limit: b.FileBytes},
		tables: 1,
	}
	return Table{groupBytes: groupBytes, pool: p}
}

// Budgeted reports whether the table has a budget.
func (t *Table) Budgeted() bool { return t.pool != nil }

// Err returns why spilling is failing, or nil.
func (t *Table) Err() error {
	if t.pool == nil {
		return nil
	}
	if l := t.pool.lasting; l != nil && l.full != nil && t.pool.spareExtents(Strict) < 1 {
		return l.full
	}
	return t.pool.err
}

// Spills returns how many groups the table and its clones have spilled. While
// the count stays the same, no writable group has left memory.
func (t *Table) Spills() uint64 {
	if t.pool == nil {
		return 0
	}
	return t.pool.spills
}
