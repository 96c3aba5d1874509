// Package vfstest is a file system in memory that can crash, fail and fill up.
package vfstest

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/fpbtree/fpbtree/index/internal/vfs"
)

// Verb is a kind of call.
type Verb string

// The calls that a Disk's hook sees.
const (
	Open     Verb = "Open"
	Create   Verb = "Create"
	Rename   Verb = "Rename"
	Remove   Verb = "Remove"
	Read     Verb = "Read"
	Write    Verb = "Write"
	Truncate Verb = "Truncate"
	Allocate Verb = "Allocate"
	Size     Verb = "Size"
	Sync     Verb = "Sync"
	SyncName Verb = "SyncName"
	Lock     Verb = "Lock"
)

// Call is one that is about to be made. Offset is that of the file's last write of one whole sector.
type Call struct {
	Verb   Verb
	Path   string
	Offset int64
}

// Disk is one directory. Its zero value is empty.
type Disk struct {
	// Hook, if set, comes before each call, in the caller's goroutine. Its error fails the call.
	Hook func(Call) error

	mu            sync.Mutex
	names, synced map[string]*inode
	// renames are the changes of names since the last SyncName.
	renames []rename
	// room is how many more sectors may be allocated, if limited.
	room    int
	limited bool
}

// rename gives a file a name, takes one away, or does both at once.
type rename struct {
	from, to string
	file     *inode
}

func (r rename) applyTo(names *map[string]*inode) {
	if *names == nil {
		*names = map[string]*inode{}
	}
	if (*names)[r.from] == r.file {
		delete(*names, r.from)
	}
	if r.to != "" {
		(*names)[r.to] = r.file
	}
}

func (d *Disk) rename(r rename) {
	r.applyTo(&d.names)
	d.renames = append(d.renames, r)
}

// do makes a call, under the lock, unless the hook fails it.
func (d *Disk) do(c Call, call func() error) error {
	if d.Hook != nil {
		if err := d.Hook(c); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return call()
}

// Resolve implements vfs.System.
func (*Disk) Resolve(path string) (string, error) { return path, nil }

// Open implements vfs.System.
func (d *Disk) Open(path string) (f vfs.File, err error) {
	err = d.do(Call{Verb: Open, Path: path}, func() error {
		if d.names[path] == nil {
			return fs.ErrNotExist
		}
		f = &file{disk: d, inode: d.names[path], path: path}
		return nil
	})
	return f, err
}

// Create implements vfs.System.
func (d *Disk) Create(path string) (f vfs.File, err error) {
	err = d.do(Call{Verb: Create, Path: path}, func() error {
		if d.names[path] != nil {
			return fs.ErrExist
		}
		d.rename(rename{to: path, file: new(inode)})
		f = &file{disk: d, inode: d.names[path], path: path}
		return nil
	})
	return f, err
}

// Rename implements vfs.System.
func (d *Disk) Rename(from, to string) error {
	return d.do(Call{Verb: Rename, Path: from}, func() error {
		d.rename(rename{from, to, d.names[from]})
		return nil
	})
}

// Remove implements vfs.System.
func (d *Disk) Remove(path string) error {
	return d.do(Call{Verb: Remove, Path: path}, func() error {
		if d.names[path] == nil {
			return fs.ErrNotExist
		}
		d.rename(rename{from: path, file: d.names[path]})
		return nil
	})
}

// Crash returns what a power cut could leave: what was synced, and a random part of the other
// sectors, sizes and names. A sector may also be torn, with only the start of what was written to it.
func (d *Disk) Crash(r *rand.Rand) *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	chance := func() func() bool { // of which each file has its own
		share := []float64{0, 0.3, 0.7, 0.97, 1}[r.IntN(5)]
		return func() bool { return r.Float64() < share }
	}
	names, keeps := maps.Clone(d.synced), chance()
	for _, change := range d.renames {
		if keeps() {
			change.applyTo(&names)
		}
	}
	files := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		files[name] = names[name].afterCrash(r, chance())
	}
	return With(files)
}

// Kill returns what the death of the process leaves: everything, though no more of it is synced.
func (d *Disk) Kill() *Disk {
	d.mu.Lock()
	defer d.mu.Unlock()
	copies := map[*inode]*inode{}
	copyOf := func(n *inode) *inode {
		if copies[n] == nil {
			copies[n] = n.clone()
		}
		return copies[n]
	}
	killed := &Disk{names: map[string]*inode{}, synced: map[string]*inode{}}
	for name, n := range d.names {
		killed.names[name] = copyOf(n)
	}
	for name, n := range d.synced {
		killed.synced[name] = copyOf(n)
	}
	for _, r := range d.renames {
		killed.renames = append(killed.renames, rename{r.from, r.to, copyOf(r.file)})
	}
	return killed
}

// With returns a disk on which these files are durable. It keeps their bytes, and does not change them.
func With(files map[string][]byte) *Disk {
	d := &Disk{names: map[string]*inode{}}
	for name, bytes := range files {
		d.names[name] = newInode(bytes)
	}
	d.synced = maps.Clone(d.names)
	return d
}

// Files returns a copy of the files, as a program would read them.
func (d *Disk) Files() map[string][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	files := map[string][]byte{}
	for name, n := range d.names {
		files[name] = slices.Clone(n.bytes)
	}
	return files
}

// SetRoom lets writes allocate only so many more bytes, or any number if that is negative.
func (d *Disk) SetRoom(bytes int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.room, d.limited = bytes/sectorBytes, bytes >= 0
}
