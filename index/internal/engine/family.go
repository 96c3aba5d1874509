package engine

import (
	"runtime"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/rwlock"
	"github.com/fpbtree/fpbtree/spill"
)

// family is a budgeted map and its clones. Any of them may spill a group that
// another is reading, so while there are several they share a lock.
type family struct {
	lock    *rwlock.Lock
	members atomic.Int32 // that are open
}

// member is what it takes to close a map that has become unreachable, and so
// must not refer to its Engine.
type member struct {
	family  *family
	table   *spill.Table
	cleanup runtime.Cleanup
}

func (f *family) add(e *Engine) *member {
	f.members.Add(1)
	m := &member{family: f, table: &e.entries.Tree.Table}
	m.cleanup = runtime.AddCleanup(e, (*member).abandon, m)
	return m
}

// leave closes the member's table. The last but one to leave must have finished
// with the budget by the time that the last finds itself alone, and stops locking.
func (m *member) leave() error {
	defer m.family.members.Add(-1)
	return m.table.Close()
}

func (m *member) abandon() {
	m.family.lock.Lock()
	defer m.family.lock.Unlock()
	_ = m.leave() // nobody is left to tell
}
