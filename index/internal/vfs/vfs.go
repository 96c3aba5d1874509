// Package vfs is every call that a map in a file makes of the file system, so that
// tests can put a disk that crashes in its place.
package vfs

import (
	"github.com/fpbtree/fpbtree/index/internal/atomicfile"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

// ErrLocked is the failure of Lock.
var ErrLocked = atomicfile.ErrLocked

// System is a file system. A change of names may be lost in a crash, until File.SyncName.
type System interface {
	// Resolve returns the path, free of links and of the working directory, at which a file is or would be.
	Resolve(path string) (string, error)
	// Open opens a file for reading and writing, or fails with fs.ErrNotExist.
	Open(path string) (File, error)
	// Create opens a new file that is private to its owner, or fails with fs.ErrExist.
	Create(path string) (File, error)
	Rename(from, to string) error
	Remove(path string) error
}

// File is an open file. Until Sync, a crash may lose any of the sectors that were written, and any change of size.
type File interface {
	osmem.File
	Size() (int64, error)
	Sync() error
	// WriteBack does part of the work of a later Sync, and promises nothing. If it fails, so has that Sync.
	WriteBack(offset, length int64) error
	// SyncName makes durable the names in the directory of path, where the file is.
	SyncName(path string) error
	// Lock keeps any other Lock of the file from succeeding, until Close.
	Lock() error
	// IsAt reports whether path still names this file.
	IsAt(path string) bool
}
