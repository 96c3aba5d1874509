package tree

import (
	"slices"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Trace is the work of one lookup.
type Trace struct {
	node.Tally
	Nodes, ColdGroups int
	Groups            []spill.Group
}

// Explain looks a key up by the scalar search, and counts the work.
func (t *Tree) Explain(key node.Key) Trace {
	var trace Trace
	e := t.descend(key, &descent{trace: &trace}, nil)
	if ref := t.valueRecord(e); ref != nil {
		trace.enterRecord(t, ref)
	}
	return trace
}

func (trace *Trace) enter(t *Tree, g spill.Group) {
	if !slices.Contains(trace.Groups, g) {
		trace.Groups = append(trace.Groups, g)
		if t.Table.IsCold(g) {
			trace.ColdGroups++
		}
	}
}

func (trace *Trace) enterRecord(t *Tree, ref *record.Ref) {
	t.records.EachGroup(ref, func(g spill.Group) { trace.enter(t, g) })
}
