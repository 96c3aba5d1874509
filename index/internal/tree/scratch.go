package tree

import (
	"sync"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// scratch is the working memory of one restructuring step. It is pooled, so
// that neither a small map nor a clone has to carry it.
type scratch struct {
	entries, links, spare node.Run
	keys                  [3][]byte
	ends                  []int
	streaks               []keptStreak
	sources, targets      []node.Child
	oldRecords            []record.Ref

	// What the step has allocated, and gives back unless it commits.
	newGroups  []spill.Group
	newRecords []record.Ref
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// beginStep returns scratch memory; defer endStep with it.
func beginStep() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) commit() { s.newGroups, s.newRecords = s.newGroups[:0], s.newRecords[:0] }

func (t *Tree) endStep(s *scratch) {
	for _, g := range s.newGroups {
		t.Table.Free(g)
	}
	for i := range s.newRecords {
		t.records.Free(&s.newRecords[i])
	}
	s.commit()
	if t.memory != nil { // pooled memory must keep nothing alive
		s.entries.Release()
		s.links.Release()
		s.spare.Release()
	}
	scratches.Put(s)
}

// addLink appends a reference to a run of an inner node. Its hint and count
// are filled in once the node is written.
func addLink(r *node.Run, c node.Child) {
	r.AddPayload()
	*childIn(r, r.Len()) = c
}

func childIn(r *node.Run, i int) *node.Child { return mem.Cast[node.Child](&r.Payload(i)[0]) }
