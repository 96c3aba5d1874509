package osmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func createScratch(dir string) (*os.File, error) {
	// This file never has a name, but not every file system can make one.
	if f, err := os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600); err == nil {
		return f, nil
	}
	return createUnlinked(dir)
}

// Resident reports whether the first of some mapped pages is in memory.
func Resident(pages []byte) bool {
	var state [1]byte
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&pages[0])), 1, uintptr(unsafe.Pointer(&state)))
	return errno == 0 && state[0]&1 != 0
}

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
