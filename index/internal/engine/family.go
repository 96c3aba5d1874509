package engine

import (
	"errors"
	"runtime"
	"sync/atomic"
	"weak"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/rwlock"
	"github.com/fpbtree/fpbtree/index/internal/wal"
	"github.com/fpbtree/fpbtree/spill"
)

// family is a budgeted map and its clones. Any of them may spill a group that
// another is reading, so while there are several they share a lock.
type family struct {
	lock    *rwlock.Lock
	members atomic.Int32 // that are open
	// file is that of the member, if any, that lives in one. It refers to that Engine.
	file weak.Pointer[mapfile.File]
}

// member is what it takes to close a map that has become unreachable, and so
// must not refer to its Engine.
type member struct {
	family  *family
	table   *spill.Table
	cleanup runtime.Cleanup
	// log is that of a map in a file.
	log *wal.Log
}

func (f *family) add(e *Engine) *member {
	f.members.Add(1)
	m := &member{family: f, table: &e.entries.Tree.Table}
	m.cleanup = runtime.AddCleanup(e, (*member).abandon, m)
	return m
}

// keep makes the member that of a map in a file. Its background work counts as
// one more member, so that every call takes the lock.
func (m *member) keep(f *mapfile.File) {
	m.log, m.family.file = f.Log(), weak.Make(f)
	m.family.members.Add(1)
}

// leave closes the member's table. The last but one to leave must have finished
// with the budget by the time that the last finds itself alone, and stops locking.
func (m *member) leave() error {
	defer m.family.members.Add(-1)
	if m.log != nil {
		defer m.family.members.Add(-1)
	} else if f := m.family.file.Value(); f != nil {
		defer f.NoteFreed()
	}
	return m.table.Close()
}

func (m *member) abandon() {
	m.family.lock.Lock()
	defer m.family.lock.Unlock()
	if m.log != nil { // the next opening replays it
		_ = errors.Join(m.log.SyncAll(), m.log.Close())
	}
	_ = m.leave() // nobody is left to tell
}
