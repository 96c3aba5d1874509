package vfstest

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/vfs"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

const sectorBytes = 512

var (
	// ErrFull is the failure of a write for which a disk has no room.
	ErrFull = errors.New("no space left on the disk")
	// ErrPretend from a hook makes a sync do nothing and report success.
	ErrPretend = errors.New("pretend")
)

// edit is a write or, if it has no bytes, a change of size.
type edit struct {
	offset int
	bytes  []byte
}

func (e edit) applyTo(file []byte) []byte {
	if end := e.offset + len(e.bytes); end > len(file) {
		file = append(file, make([]byte, end-len(file))...)
	} else if e.bytes == nil {
		file = file[:end]
	}
	copy(file[e.offset:], e.bytes)
	return file
}

type inode struct {
	// bytes are what a read sees. synced is on the disk, and is never changed in place; edits may be too.
	bytes, synced []byte
	edits         []edit
	// holes are the sectors that have no space yet.
	holes  []bool
	locker *file
}

func newInode(bytes []byte) *inode {
	n := &inode{bytes: slices.Clone(bytes), synced: bytes}
	n.holes = make([]bool, n.sectors())
	return n
}

func (n *inode) sectors() int { return (len(n.bytes) + sectorBytes - 1) / sectorBytes }

func (n *inode) clone() *inode {
	return &inode{bytes: slices.Clone(n.bytes), synced: n.synced, edits: slices.Clone(n.edits), holes: slices.Clone(n.holes)}
}

func (n *inode) edit(e edit) {
	n.bytes, n.edits = e.applyTo(n.bytes), append(n.edits, e)
	for len(n.holes) < n.sectors() {
		n.holes = append(n.holes, true)
	}
	n.holes = n.holes[:n.sectors()]
}

func (n *inode) afterCrash(r *rand.Rand, keeps func() bool) []byte {
	bytes := slices.Clone(n.synced)
	for _, e := range n.edits {
		if e.bytes == nil && keeps() {
			bytes = e.applyTo(bytes)
		}
		for len(e.bytes) > 0 {
			sector := e.bytes[:min(len(e.bytes), sectorBytes-e.offset%sectorBytes)]
			if keeps() {
				bytes = edit{e.offset, sector}.applyTo(bytes)
			} else if r.IntN(2) == 0 && e.offset+len(sector) <= len(bytes) {
				bytes = edit{e.offset, sector[:r.IntN(len(sector))]}.applyTo(bytes)
			}
			e = edit{e.offset + len(sector), e.bytes[len(sector):]}
		}
	}
	return bytes
}

type file struct {
	disk      *Disk
	inode     *inode
	path      string
	lastWrite atomic.Int64
	closed    bool
}

func (f *file) do(v Verb, call func(n *inode) error) error {
	return f.disk.do(Call{v, f.path, f.lastWrite.Load()}, func() error {
		if f.closed {
			return fs.ErrClosed
		}
		return call(f.inode)
	})
}

func (f *file) ReadAt(p []byte, offset int64) (read int, err error) {
	err = f.do(Read, func(n *inode) error {
		read = copy(p, n.bytes[min(offset, int64(len(n.bytes))):])
		if read < len(p) {
			return io.EOF
		}
		return nil
	})
	return read, err
}

// WriteAt, on a full disk, writes what it can and reports no bytes.
func (f *file) WriteAt(p []byte, offset int64) (int, error) {
	if len(p) == sectorBytes {
		f.lastWrite.Store(offset)
	}
	err := f.do(Write, func(n *inode) (err error) {
		d, from, fits := f.disk, int(offset), p
		for sector := from / sectorBytes; sector*sectorBytes < from+len(p) && d.limited; sector++ {
			if sector < len(n.holes) && !n.holes[sector] {
				continue
			}
			if d.room == 0 {
				fits, err = p[:max(sector*sectorBytes-from, 0)], ErrFull
				break
			}
			d.room--
		}
		if len(fits) > 0 {
			n.edit(edit{from, slices.Clone(fits)})
			clear(n.holes[from/sectorBytes : (from+len(fits)-1)/sectorBytes+1])
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

func (f *file) Allocate(offset, length int64) error {
	return f.do(Allocate, func(n *inode) error {
		d, sectors := f.disk, n.holes[offset/sectorBytes:(offset+length)/sectorBytes]
		if d.limited && d.room < len(sectors) {
			return ErrFull
		}
		d.room -= len(sectors)
		clear(sectors)
		return nil
	})
}

func (f *file) Truncate(size int64) error {
	return f.do(Truncate, func(n *inode) error {
		for _, isHole := range n.holes[min(int(size+sectorBytes-1)/sectorBytes, len(n.holes)):] {
			if !isHole {
				f.disk.room++
			}
		}
		n.edit(edit{offset: int(size)})
		return nil
	})
}

func (f *file) Size() (size int64, err error) {
	err = f.do(Size, func(n *inode) error {
		size = int64(len(n.bytes))
		return nil
	})
	return size, err
}

// Sync, if it fails, forgets the writes as Linux does: reads still see them, and no later sync stores them.
func (f *file) Sync() error {
	err := f.do(Sync, func(n *inode) error {
		n.synced = slices.Clone(n.synced)
		for _, e := range n.edits {
			n.synced = e.applyTo(n.synced)
		}
		n.edits = nil
		return nil
	})
	if err == nil || errors.Is(err, ErrPretend) {
		return nil
	}
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.inode.edits = slices.DeleteFunc(f.inode.edits, func(e edit) bool { return e.bytes != nil })
	return err
}

func (f *file) SyncName(string) error {
	err := f.do(SyncName, func(*inode) error {
		f.disk.synced, f.disk.renames = maps.Clone(f.disk.names), nil
		return nil
	})
	if errors.Is(err, ErrPretend) {
		return nil
	}
	return err
}

func (f *file) Lock() error {
	return f.do(Lock, func(n *inode) error {
		if n.locker != nil {
			return vfs.ErrLocked
		}
		n.locker = f
		return nil
	})
}

func (f *file) IsAt(path string) bool {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	return f.disk.names[path] == f.inode
}

func (f *file) Close() error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.closed = true
	if f.inode.locker == f {
		f.inode.locker = nil
	}
	return nil
}

// The file cannot be mapped, so each read of a group is a call.

func (*file) WriteBack(int64, int64) error   { return nil }
func (*file) Map(int64, int) ([]byte, error) { return nil, nil }
func (*file) Unmap([]byte) error             { return nil }
func (*file) PinnedByMappings() bool         { return false }
func (*file) Probe(int64) osmem.Residence    { return osmem.Cached }
