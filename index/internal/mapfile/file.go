// Package mapfile makes a budgeted map last: it ties a spill file's checkpoints to a log, in the order
// that survives a crash at any point. docs/open-file-format.md has the format, which is a promise.
//
// Unless they say otherwise, the methods of a File need the map's write lock.
package mapfile

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/fpbtree/fpbtree/index/internal/vfs"
	"github.com/fpbtree/fpbtree/index/internal/wal"
	"github.com/fpbtree/fpbtree/spill"
)

// Map is what a File needs of the map that it keeps.
type Map interface {
	sync.Locker
	Table() *spill.Table
	// BeginCheckpoint is that of the table, with the notes from which the map can be restored.
	BeginCheckpoint() (*spill.Checkpoint, error)
	// InCall reports whether a call has let go of the lock while it is half done.
	InCall() bool
	// Repack takes a step in repacking records, if NeedsRepacking, and spills down to the budget.
	Repack() (ok bool)
	NeedsRepacking() bool
}

// File is a map's file and its log.
type File struct {
	system vfs.System
	path   string
	data   vfs.File
	// draft means that the file is new, and not yet at its path.
	draft bool
	// root is the last that was made durable, and doubtful the slot, if any, that opening must write first.
	root     root
	doubtful int

	Config
	m   Map
	log *wal.Log
	// logFile is that of the log, which may not have been started.
	logFile vfs.File

	running *checkpoint
	backlog backlog
	keeper  keeper
	closed  bool
}

// Config is how a File behaves.
type Config struct {
	// Interval is how long a write may stay unsynced, or 0 to make it wait for a sync.
	Interval time.Duration
	// Eagerness divides the amounts of work that start a checkpoint. It is 0 except in tests.
	Eagerness int64
}

// Log returns the log, which outlives a map that is dropped.
func (f *File) Log() *wal.Log { return f.log }

// Err returns why writes are refused or checkpoints are failing, or nil. It needs only a read lock.
func (f *File) Err() error {
	if f.closed {
		return nil
	}
	return cmp.Or(f.log.Err(), f.keeper.err)
}

// MakeRoom takes a checkpoint if that would free room that a write of so many bytes may need.
// The map must be in a state that may be stored.
func (f *File) MakeRoom(bytes int) {
	if f.m.Table().Cramped(bytes) {
		_ = f.Checkpoint() // the write then fails for itself, if it must
	}
}

// Reserve makes room in the log for a call of so many bytes. If the log cannot grow, it takes
// checkpoints until it starts again. The map must be in a state that may be stored.
func (f *File) Reserve(bytes int) error {
	err := f.log.Reserve(bytes)
	// The first may only catch up with the log's generation.
	for tries := 0; err != nil && tries < 2 && f.log.Used() > 0 && f.Checkpoint() == nil; tries++ {
		err = f.log.Reserve(bytes)
	}
	return err
}

// Receipt is what a write waits for, once it has let go of the lock.
type Receipt struct {
	log    *wal.Log // nil if it need not be synced
	ticket wal.Ticket
	delay  time.Duration
}

// Append logs one call, of so many changes, for which the log has Reserved room.
func (f *File) Append(call []byte, changes int) Receipt {
	r := Receipt{ticket: f.log.Append(call)}
	if f.Interval == 0 {
		r.log = f.log
	}
	f.backlog.bytes += int64(len(call))
	f.backlog.changes += int64(changes)
	r.delay = f.afterWrite()
	return r
}

// Wait returns once the write is as durable as it must be, unless the caller will sync later. It needs no lock.
func (r Receipt) Wait(sync bool) error {
	if r.delay > 0 {
		time.Sleep(r.delay)
	}
	if r.log == nil || !sync {
		return nil
	}
	return r.log.Sync(r.ticket)
}

// Close leaves one file that has everything, or else fails and leaves the log beside it.
// The file itself is closed with its table.
func (f *File) Close() error {
	f.closed = true
	f.keeper.stop()
	err := f.lastCheckpoint()
	if err != nil && f.log.SyncAll() == nil {
		err = fmt.Errorf("%w; the log has every write, and must stay with the file", err)
	}
	isOurs := f.logFile.IsAt(f.logPath())
	if err = errors.Join(err, f.log.Close()); err != nil {
		return err
	}
	f.m.Table().CutAtClose()
	if !isOurs {
		return nil
	}
	return f.system.Remove(f.logPath())
}

func (f *File) lastCheckpoint() error {
	table := f.m.Table()
	if f.running != nil {
		_ = f.finish(f.running) // the next one has all that this had
	}
	for f.mayRepack() {
		f.repack()
	}
	if f.backlog.changes > 0 || table.HasGaps() {
		if err := f.Checkpoint(); err != nil {
			return err
		}
	}
	if table.HasGaps() {
		table.RestartCompacting()
		for table.Compact() { // each call is a step
		}
		_ = f.Checkpoint() // a failure loses only the space, or else fails the log
	}
	if err := f.log.Err(); err != nil {
		return err
	}
	closed := f.root
	closed.closed = true
	return f.publishRoot(closed)
}

func (f *File) publishRoot(r root) error {
	r.number = f.root.number + 1
	if err := writeRoots(f.data, r, 0); err != nil {
		return err
	}
	f.root = r
	return nil
}
