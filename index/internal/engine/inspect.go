package engine

import (
	"cmp"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Stats describes a map. Package index documents the fields.
type Stats struct {
	Len, Height, NodeBytes, GroupBytes, HotGroups, ColdGroups int
	MemoryBytes, SpillBytes                                   int64
	Spills, Promotions                                        uint64
}

// Trace is the work of one lookup. Package index documents the fields.
type Trace struct {
	Nodes, Groups, ColdGroups, Probes, BytesCompared int
}

// Stats returns the map's statistics, even after Close.
func (e *Engine) Stats() Stats {
	op := operation{name: "Stats"}
	defer e.end(&op, nil)
	e.lockToRead(&op)
	t := &e.entries.Tree
	if t.Geometry == nil { // a zero Map that was closed, or whose types cannot be used
		if e == &e.schema.empty {
			e.failAsClosed()
		}
		return Stats{}
	}
	s := Stats{NodeBytes: t.NodeBytes(), GroupBytes: t.GroupBytes()}
	if e.closed {
		return s
	}
	u := t.Usage()
	s.Len, s.Height, s.HotGroups, s.ColdGroups = e.entries.Len(), t.Height(), u.HotGroups, u.ColdGroups
	s.MemoryBytes, s.SpillBytes, s.Spills, s.Promotions = u.MemoryBytes+int64(mem.Size[Engine]()), u.FileBytes, u.Spills, u.Promotions
	s.MemoryBytes += e.outsideBytes()
	if e.lock != nil {
		s.MemoryBytes += int64(e.lock.Bytes())
	}
	return s
}

// SpillErr returns why spilling is failing, or nil.
func (e *Engine) SpillErr() error {
	if e.member == nil {
		return nil
	}
	op := operation{name: "SpillErr"}
	defer e.end(&op, nil)
	e.lockToRead(&op)
	err := e.entries.Tree.Table.Err()
	if e.file != nil {
		err = cmp.Or(e.file.Err(), err)
	}
	if err != nil {
		return &fault.Error{Op: "spill", Err: err}
	}
	return nil
}

// Check verifies every invariant and checksum.
func (e *Engine) Check() (err error) {
	op := operation{name: "Check"}
	defer e.end(&op, &err)
	e.read(&op)
	e.entries.Check()
	return nil
}

// Explain looks a key up by the scalar search, and counts the work.
func (e *Engine) Explain(k *mem.Key) Trace {
	op := operation{name: "Explain"}
	defer e.end(&op, nil)
	e.read(&op)
	t := e.entries.Tree.Explain(e.schema.keys.encode(&op, k))
	return Trace{Nodes: t.Nodes, Groups: len(t.Groups), ColdGroups: t.ColdGroups, Probes: t.Probes, BytesCompared: t.Bytes}
}

// outsideBytes estimates, from a sample, the memory of the keys and values that leaves only point to.
// A value counts only if the map has made the pointer.
func (e *Engine) outsideBytes() int64 {
	const mostSamples = 64
	t, keys := &e.entries.Tree, &e.schema.keys
	var sampled, each int64
	if e.schema.values.kind == tree.ByPointer {
		each = int64(e.schema.values.Size)
	}
	if keys.holding == asPointer {
		each += int64(keys.Size)
	}
	samples := min(t.Len(), mostSamples)
	for i := 0; i < samples && (keys.holding == asString || keys.holding == asItself); i++ {
		switch s := t.Nth(int(int64(i) * int64(t.Len()) / int64(samples))); {
		case keys.holding == asString, keys.form == stringKey:
			sampled += int64(len(*mem.Cast[string](s.KeyAt(0))))
		case keys.held != nil:
			sampled += int64(keys.held.TextBytes((*byte)(s.KeyAt(0))))
		}
	}
	return each*int64(t.Len()) + sampled*int64(t.Len())/int64(max(samples, 1))
}
