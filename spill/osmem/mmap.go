//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package osmem

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

const canAlloc = true

type scratch struct{ plainFile }

func asScratch(f *os.File) File { return asScratchOn(runtime.GOOS, f) }

func asScratchOn(goos string, f *os.File) File {
	if goos == "openbsd" { // its mappings and its writes go through separate caches
		return unmapped{plainFile{f}}
	}
	return scratch{plainFile{f}}
}

func (scratch) PinnedByMappings() bool { return false }

func (f scratch) Map(offset int64, length int) ([]byte, error) {
	// Where qemu emulates large pages, it cuts a mapping off at the end of the file.
	if runtime.GOOS == "linux" && os.Getpagesize() > 4096 {
		defer f.lengthen(offset + int64(length))()
	}
	mapped, err := unix.Mmap(int(f.Fd()), offset, length, unix.PROT_READ, unix.MAP_SHARED)
	if err == nil {
		_ = unix.Madvise(mapped, unix.MADV_RANDOM) // or one cold touch reads 128 pages
	}
	return mapped, err
}

// lengthen makes the file at least that long, if it can, until restore is called.
func (f scratch) lengthen(size int64) (restore func()) {
	info, err := f.Stat()
	if err != nil || info.Size() >= size || f.Truncate(size) != nil {
		return func() {}
	}
	return func() { _ = f.Truncate(info.Size()) } // a hole costs nothing
}

func (scratch) Unmap(mapped []byte) error { return unix.Munmap(mapped) }

func mapAnonymous(length int) ([]byte, error) {
	return unix.Mmap(-1, 0, length, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// WillNeed starts reading mapped pages.
func WillNeed(pages []byte) { _ = unix.Madvise(pages, unix.MADV_WILLNEED) }
