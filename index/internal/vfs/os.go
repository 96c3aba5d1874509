package vfs

import (
	"os"
	"path/filepath"

	"github.com/fpbtree/fpbtree/index/internal/atomicfile"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

// OS is the real file system.
var OS System = osSystem{}

type osSystem struct{}

func (osSystem) Resolve(path string) (string, error) {
	path, err := atomicfile.FollowLinks(path)
	if err != nil {
		return "", err
	}
	dir, name := filepath.Split(path)
	dir, err = filepath.EvalSymlinks(dir + ".")
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(dir) { // filepath.Abs would cancel a ".." against a working directory that may be a link
		working, err := os.Getwd()
		if err == nil {
			working, err = filepath.EvalSymlinks(working)
		}
		if err != nil {
			return "", err
		}
		dir = filepath.Join(working, dir)
	}
	return filepath.Join(dir, name), nil
}

func (osSystem) Open(path string) (File, error)   { return wrap(atomicfile.OpenToWrite(path)) }
func (osSystem) Create(path string) (File, error) { return wrap(atomicfile.CreatePrivate(path)) }
func (osSystem) Rename(from, to string) error     { return os.Rename(from, to) }
func (osSystem) Remove(path string) error         { return os.Remove(path) }

type osFile struct {
	osmem.File
	file *os.File
}

func wrap(f *os.File, err error) (File, error) {
	if err != nil {
		return nil, err
	}
	return osFile{osmem.Wrap(f), f}, nil
}

func (f osFile) Size() (int64, error) {
	info, err := f.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f osFile) WriteBack(offset, length int64) error { return writeBack(f.file, offset, length) }

func (f osFile) Sync() error                { return syncData(f.file) }
func (f osFile) SyncName(path string) error { return atomicfile.SyncName(f.file, path) }
func (f osFile) Lock() error                { return atomicfile.TryLock(f.file) }

func (f osFile) IsAt(path string) bool {
	own, err := f.file.Stat()
	named, missing := os.Stat(path)
	return err == nil && missing == nil && os.SameFile(own, named)
}

func (f osFile) Close() error {
	atomicfile.Unlock(f.file)
	return f.file.Close()
}
