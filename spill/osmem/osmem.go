// Package osmem is the system calls behind spilling: scratch files, mappings,
// memory outside the Go heap, and advice about all three. Advice may be ignored.
package osmem

import (
	"io"
	"os"
)

// OffHeap reports whether frames should come from slabs. In a race build they
// should not, since the detector sees only the Go heap.
const OffHeap = canAlloc && !race

// File is a scratch file. Every call that can fail a spill passes through it.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	// Allocate takes the disk's space for a part of the file, where the system can.
	Allocate(offset, length int64) error
	// Map maps part of the file read-only. It returns nil where there is no mmap,
	// or where a mapping might not show what WriteAt has written.
	Map(offset int64, length int) ([]byte, error)
	Unmap(mapped []byte) error
	// PinnedByMappings reports whether Truncate needs every part unmapped, as on
	// Windows. Map then lengthens the file to the end of the part that it maps.
	PinnedByMappings() bool
	// Probe says whether reading a byte would wait for the disk.
	Probe(offset int64) Residence
}

// Residence is where a byte of a file is.
type Residence uint8

const (
	// Unknown is the answer of a system that cannot tell.
	Unknown Residence = iota
	// Cached means in the page cache.
	Cached
	// Coming means not there, and perhaps on its way.
	Coming
)

// Intercept wraps each new scratch file, if it is set. Tests inject faults with it.
var Intercept func(File) File

// plainFile has the methods that need no mapping.
type plainFile struct{ *os.File }

// unmapped is a scratch file that is only read with system calls.
type unmapped struct{ plainFile }

func (unmapped) Map(int64, int) ([]byte, error) { return nil, nil }
func (unmapped) Unmap([]byte) error             { return nil }
func (unmapped) PinnedByMappings() bool         { return false }

// CreateScratch returns a new file in dir that only its owner can read, and
// that goes when it is closed or the process ends.
func CreateScratch(dir string) (File, error) {
	f, err := createScratch(dir)
	if err != nil {
		return nil, err
	}
	if Intercept != nil {
		return Intercept(asScratch(f)), nil
	}
	return asScratch(f), nil
}

// Wrap returns the File of one that is open for reading and writing, and that may last.
func Wrap(f *os.File) File { return asScratch(f) }
