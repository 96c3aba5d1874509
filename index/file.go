package index

import (
	"cmp"
	"fmt"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs"
)

const defaultFileBudget = 256 << 20

// OpenFile opens the map that lives at path, or creates it, private to its owner. It takes
// the types that a MemoryBudget and Save both take, and a MemoryBudget of 0 means 256 MiB.
//
// A write that has returned survives a crash or a power cut, unless there is a SyncInterval.
// While the map is open there is a log beside the file, named path + ".fpbtree-log", and after a
// crash the two belong together. Close leaves one file, which can be copied.
//
// One map at a time may have the file, with its clones: any other gets ErrLocked. A clone's own
// writes are not kept. Any codecs must be those that the file was made with. A file of other types, or any other file, is ErrFormat and is left as it was.
func OpenFile[K, V any](path string, opts Options[K, V]) (*Map[K, V], error) {
	opts.MemoryBudget = cmp.Or(opts.MemoryBudget, defaultFileBudget)
	if err := opts.common().validateForFile(); err != nil {
		return nil, &Error{Op: "OpenFile", Err: err}
	}
	return openFile(vfs.OS, path, &opts, mapfile.Config{Interval: opts.SyncInterval})
}

// openFile is OpenFile with validated options.
func openFile[K, V any](system vfs.System, path string, o *Options[K, V], c mapfile.Config) (*Map[K, V], error) {
	m := newMap[K, V]()
	if err := m.e.OpenFile(types[K, V]{}, o.config(nil), system, path, c); err != nil {
		return nil, &Error{Op: "OpenFile", Err: err}
	}
	return m, nil
}

func (o commonOptions) validateForFile() error {
	switch {
	case o.SpillDir != "":
		return fmt.Errorf("SpillDir is %q; it must be empty, since the map spills to its own file", o.SpillDir)
	case o.SyncInterval < 0:
		return fmt.Errorf("SyncInterval is %v; it must be 0 (sync each write) or positive", o.SyncInterval)
	}
	o.SyncInterval = 0
	return o.validate()
}

// Sync returns once every earlier write is durable. On a map without a file, or a clone, it returns nil.
func (m *Map[K, V]) Sync() error { return m.reader().Sync() }
