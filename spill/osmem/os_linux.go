package osmem

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

func createScratch(dir string) (*os.File, error) {
	// This file never has a name, but not every file system can make one.
	if f, err := os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600); err == nil {
		return f, nil
	}
	return createUnlinked(dir)
}

func (f plainFile) Allocate(offset, length int64) error {
	for {
		switch err := unix.Fallocate(int(f.Fd()), 0, offset, length); {
		case errors.Is(err, errors.ErrUnsupported):
			return nil
		case !errors.Is(err, unix.EINTR):
			return os.NewSyscallError("fallocate", err)
		}
	}
}

// Probe reads without waiting, which from Linux 5.9 also starts the disk.
func (f plainFile) Probe(offset int64) Residence {
	p := probes.Get().(*prober)
	defer probes.Put(p)
	p.offset, p.found = offset, Unknown
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(p.call) // which keeps the descriptor from being closed meanwhile
	}
	return p.found
}

// prober is the memory of a probe. It is pooled, so that a lookup allocates nothing.
type prober struct {
	offset int64
	found  Residence
	call   func(fd uintptr)
}

var probes = sync.Pool{New: func() any {
	p, buffers := new(prober), [][]byte{{0}}
	p.call = func(fd uintptr) {
		if _, err := unix.Preadv2(int(fd), buffers, p.offset, unix.RWF_NOWAIT); err == nil {
			p.found = Cached
		} else if errors.Is(err, unix.EAGAIN) {
			p.found = Coming
		}
	}
	return p
}}

// Reserve turns the kernel's own huge pages off. Where they are set to "always",
// the first frame of a slab would take 2 MiB, and released frames would be refilled.
func (system) Reserve(length int) ([]byte, error) {
	pages, err := mapAnonymous(length)
	if err == nil {
		_ = unix.Madvise(pages, unix.MADV_NOHUGEPAGE)
	}
	return pages, err
}

func (system) Commit([]byte) error { return nil }

func (system) Release(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }
