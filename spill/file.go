package spill

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"sync"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

const (
	// Segments double in size, since a process may have only so many mappings. They
	// stop at 1 GiB, or at 64 MiB in a 32-bit process, which has little address space.
	firstSegmentExtents = 256
	maxSegmentBytes     = 64 << 20 << (bits.UintSize / 64 * 4)

	minGrowthBytes = 256 << 10
)

var errAtLimit = errors.New("the spill file has reached MaxSpillBytes")

// segment is a mapped part of the file. Where it cannot be mapped its bytes are
// nil, and its groups are read with system calls.
type segment struct {
	first, end extent
	bytes      []byte
}

// file holds cold groups. It is written with pwrite, since a store through a
// mapping is fatal on a full disk, and read through read-only segments.
type file struct {
	// inTransit holds an extent that is being moved.
	inTransit   []byte
	system      osmem.File
	extentBytes int
	limit, size int64
	extents     extents
	segments    []segment
	unmapped    bool // some segment has no bytes
	// allocates means that growing takes the space from the disk at once.
	allocates bool
	shrinking backoff
	wariness  wariness
	turns     turns
	// mapping guards changes to the segments from a Fetch, which runs outside the table's lock.
	mapping sync.RWMutex
}

func (f *file) offset(e extent) int64 { return int64(e) * int64(f.extentBytes) }

// maxSize returns the largest size that the file may have.
func (f *file) maxSize() int64 {
	if f.limit == 0 {
		return f.offset(1<<32 - 1)
	}
	return f.limit - f.limit%int64(f.extentBytes)
}

// alloc returns a free extent that is inside the file and mapped.
func (f *file) alloc() (extent, error) {
	e := f.extents.lowestFree()
	if err := f.grow(f.offset(e + 1)); err != nil {
		return 0, err
	}
	if err := f.mapUpTo(e); err != nil {
		return 0, err
	}
	f.extents.take(e)
	return e, nil
}

// grow makes the file at least that long.
func (f *file) grow(size int64) error {
	switch {
	case size > f.maxSize():
		return errAtLimit
	case size <= f.size:
		return nil
	case f.system.PinnedByMappings():
		return f.mapUpTo(extent((size - 1) / int64(f.extentBytes)))
	}
	try := func(size int64) error {
		before := f.size
		err := f.resize(size)
		if err == nil && f.allocates {
			if err = f.system.Allocate(before, size-before); err != nil {
				_ = f.system.Truncate(before) // which gives back any part that it got
				f.size = before
			}
		}
		return err
	}
	if try(f.roundUp(size+max(minGrowthBytes, size/32))) != nil {
		if err := try(f.roundUp(size)); err != nil {
			return fmt.Errorf("growing the spill file: %w", err)
		}
	}
	return nil
}

func (f *file) mapUpTo(last extent) error {
	for f.mappedEnd() <= last {
		if err := f.addSegment(); err != nil {
			return fmt.Errorf("mapping the spill file: %w", err)
		}
	}
	return nil
}

func (f *file) roundUp(size int64) int64 {
	whole := int64(f.extentBytes)
	return min((size+whole-1)/whole*whole, f.maxSize())
}

func (f *file) resize(size int64) error {
	if err := f.system.Truncate(size); err != nil {
		return err
	}
	f.size = size
	return nil
}

func (f *file) mappedEnd() extent {
	if len(f.segments) == 0 {
		return 0
	}
	return f.segments[len(f.segments)-1].end
}

func (f *file) addSegment() error {
	first := f.mappedEnd()
	// A multiple of 16 extents keeps offsets on the 64 KiB that Windows wants.
	count := min(max(int(first), firstSegmentExtents), maxSegmentBytes/f.extentBytes&^15)
	end := min(f.offset(first+extent(count)), f.maxSize())
	bytes, err := f.system.Map(f.offset(first), int(end-f.offset(first)))
	if err != nil {
		return err
	}
	if f.system.PinnedByMappings() {
		f.size = max(f.size, end)
	}
	f.mapping.Lock()
	defer f.mapping.Unlock()
	f.unmapped = f.unmapped || bytes == nil
	f.segments = append(f.segments, segment{first, extent(end / int64(f.extentBytes)), bytes})
	return nil
}

func (f *file) write(e extent, bytes []byte) error {
	if _, err := f.system.WriteAt(bytes, f.offset(e)); err != nil {
		return fmt.Errorf("writing the spill file: %w", err)
	}
	return nil
}

// mapped returns an extent's bytes in place, or nil if its segment is not mapped.
func (f *file) mapped(e extent) []byte {
	for i := len(f.segments) - 1; i >= 0; i-- {
		if s := &f.segments[i]; e >= s.first {
			if s.bytes == nil {
				break
			}
			return s.bytes[int(e-s.first)*f.extentBytes:][:f.extentBytes]
		}
	}
	return nil
}

// read returns an extent's bytes: in place, or else a copy.
func (f *file) read(e extent) []byte {
	if bytes := f.mapped(e); bytes != nil {
		return bytes
	}
	bytes := make([]byte, f.extentBytes)
	f.mustRead(e, bytes)
	return bytes
}

// mustRead copies an extent with one system call, where the mapping would fault for each page.
func (f *file) mustRead(e extent, bytes []byte) {
	if err := f.readInto(e, bytes); err != nil {
		fault.Fail(fmt.Errorf("%w: reading the spill file: %w", fault.ErrCorrupt, err))
	}
}

func (f *file) readInto(e extent, bytes []byte) error {
	_, err := io.ReadFull(io.NewSectionReader(f.system, f.offset(e), int64(len(bytes))), bytes)
	return err
}

// duplicate copies an extent to the lowest free one. It reads with a system
// call, so a damaged file is an error here and not a fault.
func (f *file) duplicate(from extent) (extent, error) {
	if f.inTransit == nil {
		f.inTransit = make([]byte, f.extentBytes)
	}
	if err := f.readInto(from, f.inTransit); err != nil {
		return 0, err
	}
	to, err := f.alloc()
	if err != nil {
		return 0, err
	}
	if err := f.write(to, f.inTransit); err != nil {
		f.extents.free(to)
		return 0, err
	}
	return to, nil
}

// maps reports whether an address lies in one of the segments.
func (f *file) maps(address uintptr) bool {
	for _, s := range f.segments {
		if address-uintptr(unsafe.Pointer(unsafe.SliceData(s.bytes))) < uintptr(len(s.bytes)) {
			return true
		}
	}
	return false
}

func (f *file) unmapFrom(e extent) error {
	var err error
	for last := len(f.segments) - 1; last >= 0 && f.segments[last].first >= e; last-- {
		err = errors.Join(err, f.unmap(&f.segments[last]))
		f.segments = f.segments[:last]
	}
	return err
}

func (f *file) unmap(s *segment) error {
	if s.bytes == nil {
		return nil
	}
	bytes := s.bytes
	s.bytes = nil
	return f.system.Unmap(bytes)
}

// close closes the file, after cutting it to the last checkpoint if asked.
func (f *file) close(cut bool) error {
	f.mapping.Lock()
	defer f.mapping.Unlock()
	err := f.unmapFrom(0)
	if size := f.offset(extent(f.extents.end())); cut && size < f.size {
		_ = f.resize(size) // a failure loses only the space
	}
	return errors.Join(err, f.system.Close())
}
