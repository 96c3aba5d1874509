//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package osmem

import "golang.org/x/sys/unix"

const canAlloc = true

func (f scratch) Map(offset int64, length int) ([]byte, error) {
	mapped, err := unix.Mmap(int(f.Fd()), offset, length, unix.PROT_READ, unix.MAP_SHARED)
	if err == nil {
		_ = unix.Madvise(mapped, unix.MADV_RANDOM) // or one cold touch reads 128 pages
	}
	return mapped, err
}

func (scratch) Unmap(mapped []byte) error { return unix.Munmap(mapped) }

func alloc(length int) ([]byte, error) {
	return unix.Mmap(-1, 0, length, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// Release lets the OS take whole pages of a slab. They stay usable, with any contents.
func Release(pages []byte) { _ = unix.Madvise(pages, releaseAdvice) }

// WillNeed starts reading mapped pages.
func WillNeed(pages []byte) { _ = unix.Madvise(pages, unix.MADV_WILLNEED) }
