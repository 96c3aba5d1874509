package mapfile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/index/internal/atomicfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs"
	"github.com/fpbtree/fpbtree/index/internal/wal"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/spill"
)

// Opening goes Open, Read, Start, and on any failure Abandon. A new file goes Open, Read, Create
// and Abandon, and is then opened like any other. Read, Start and Create call fault.Fail.

// ErrLocked means that another map has the file open.
var ErrLocked = errors.New("another map, in this process or another, has the file open")

const logSuffix, draftSuffix = atomicfile.LogSuffix, ".fpbtree-new"

// noSlot is a File's doubtful slot if both have its root.
const noSlot = -1

func (f *File) logPath() string   { return f.path + logSuffix }
func (f *File) draftPath() string { return f.path + draftSuffix }

func must(err error) {
	if err != nil {
		fault.Fail(err)
	}
}

// Open locks the file at path, or a draft of it if there is none. A new file gets
// its name only once it is whole, so a crash leaves nothing that could pass for damage.
func Open(system vfs.System, path string, c Config) (f *File, err error) {
	f = &File{system: system, Config: c, doubtful: noSlot}
	f.path, err = system.Resolve(path)
	for locked := false; err == nil && !locked; {
		locked, err = f.tryToLock()
	}
	return f, err
}

// tryToLock reports false if the names changed before it had the lock.
func (f *File) tryToLock() (locked bool, err error) {
	name, leftOver := f.path, false
	f.data, err = f.system.Open(name)
	f.draft = errors.Is(err, fs.ErrNotExist)
	if f.draft {
		name = f.draftPath()
		f.data, err = f.system.Create(name)
		leftOver = errors.Is(err, fs.ErrExist)
		if leftOver { // left by a crash, or another is creating the file
			f.data, err = f.system.Open(name)
			if errors.Is(err, fs.ErrNotExist) {
				return false, nil
			}
		}
	}
	if err != nil {
		return false, err
	}
	switch err = f.data.Lock(); {
	case errors.Is(err, vfs.ErrLocked):
		err = ErrLocked
	case err != nil:
		err = fmt.Errorf("locking it: %w", err)
	case !f.data.IsAt(name):
	case leftOver, f.draft && f.exists(f.path):
		if err = f.system.Remove(name); errors.Is(err, fs.ErrNotExist) { // the file's holder has removed it
			err = nil
		}
	default:
		return true, nil
	}
	_ = f.data.Close() // nothing has been written
	return false, err
}

func (f *File) exists(path string) bool {
	file, err := f.system.Open(path)
	if err == nil {
		_ = file.Close() // nothing has been written
	}
	return !errors.Is(err, fs.ErrNotExist)
}

// Data returns the file, for a table to take over.
func (f *File) Data() vfs.File { return f.data }

// Read returns the last checkpoint, or nil if the file is new. It changes nothing.
func (f *File) Read() *spill.Stored {
	if f.draft {
		return nil
	}
	roots := readRoots(f.data)
	newer := 0
	if roots[1].number > roots[0].number {
		newer = 1
	}
	f.root = roots[newer]
	switch other := 1 - newer; roots[other] {
	case f.root:
	case root{}:
		f.doubtful = other
	default: // the writer may have died before its sync, and the older root is then the only one on the disk
		f.doubtful = newer
	}
	size, err := f.data.Size()
	must(err)
	return spill.ReadImage(f.data, size, f.root.image)
}

// NeedsReplay reports whether the file was not closed.
func (f *File) NeedsReplay() bool { return !f.draft && !f.root.closed }

// Start gives replay the calls that the checkpoint lacks, and readies the file for more.
// m has that checkpoint's entries. Start takes no lock, since nothing else has m yet.
func (f *File) Start(m Map, replay func(calls []byte) (changes int)) {
	f.m = m
	f.findLog()
	if f.NeedsReplay() {
		f.recover(replay)
	} else {
		f.startLog()
	}
	f.log.Interval = f.Interval
	_ = f.system.Remove(f.draftPath()) // a crash may have undone the removal of an earlier draft
}

func (f *File) findLog() {
	logFile, err := f.system.Open(f.logPath())
	if !errors.Is(err, fs.ErrNotExist) {
		must(err)
		f.logFile = logFile
	}
}

func (f *File) recover(replay func(calls []byte) (changes int)) {
	if f.logFile == nil {
		fault.Corrupt("the file was not closed, and its log is missing: %s", f.logPath())
	}
	recovery := wal.Verify(f.logFile, f.root.session, f.root.mark)
	f.mendRoots()
	f.log = recovery.Replay(func(calls []byte) {
		f.backlog.bytes += int64(len(calls))
		f.backlog.changes += int64(replay(calls))
	}, f.expectedLogBytes())
}

// mendRoots comes before any change to the file or its log, which may take away what only the older root needs.
func (f *File) mendRoots() {
	if f.doubtful == noSlot && f.logFile != nil {
		f.doubtful = 1 // after a failed sync, the page cache shows a root that the disk lacks
	}
	if f.doubtful != noSlot {
		must(writeRoots(f.data, f.root, f.doubtful))
	}
}

func (f *File) requireSpentLog() {
	if f.logFile != nil && !wal.IsSpent(f.logFile, f.root.session) {
		fault.Corrupt("%s is not this file's log, and may have the writes of another: put that file back, or remove the log", f.logPath())
	}
}

func (f *File) removeSpentLog() {
	if f.logFile != nil {
		_ = f.logFile.Close() // it was only read
		f.logFile = nil
		must(f.system.Remove(f.logPath()))
	}
}

func (f *File) startLog() {
	f.requireSpentLog()
	f.mendRoots()
	f.removeSpentLog()
	logFile, err := f.system.Create(f.logPath())
	must(err)
	f.logFile = logFile
	open := root{image: f.root.image, session: wal.Session(rand.Uint64())}
	f.log, open.mark, err = wal.Create(logFile, open.session, f.expectedLogBytes())
	if err == nil {
		err = logFile.SyncName(f.logPath())
	}
	if err != nil {
		_ = f.system.Remove(f.logPath()) // it holds nothing, and the next opening would remove it
		fault.Fail(err)
	}
	must(f.publishRoot(open))
}

// IsNew reports whether the file is a draft.
func (f *File) IsNew() bool { return f.draft }

// Create makes the draft a closed, empty map, and gives it its name. That becomes durable with the log's.
func (f *File) Create(m Map) {
	f.findLog()
	f.requireSpentLog()
	f.removeSpentLog()
	c, err := m.BeginCheckpoint()
	must(err)
	_, err = f.data.WriteAt([]byte(magic), 0)
	must(err)
	must(f.publishRoot(root{image: c.Image, closed: true}))
	c.Commit()
	must(f.system.Rename(f.draftPath(), f.path))
	f.draft = false
}

// Abandon ends an opening that has not been started. The caller closes Data, or its table does.
func (f *File) Abandon() {
	f.closed = true
	if f.logFile != nil {
		_ = f.logFile.Close() // the failure has been reported
	}
	if f.draft {
		_ = f.system.Remove(f.draftPath()) // the next opening would take it over
	}
}
