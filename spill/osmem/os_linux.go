package osmem

import (
	"os"

	"golang.org/x/sys/unix"
)

func createScratch(dir string) (*os.File, error) {
	// This file never has a name, but not every file system can make one.
	if f, err := os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600); err == nil {
		return f, nil
	}
	return createUnlinked(dir)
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
