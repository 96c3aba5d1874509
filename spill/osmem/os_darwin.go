package osmem

import (
	"os"

	"golang.org/x/sys/unix"
)

func createScratch(dir string) (*os.File, error) { return createUnlinked(dir) }

func (system) Reserve(length int) ([]byte, error) { return mapAnonymous(length) }

// Commit puts the pages back in the process's footprint. They are usable even if it fails.
func (system) Commit(pages []byte) error {
	_ = unix.Madvise(pages, unix.MADV_FREE_REUSE)
	return nil
}

// Release gives the only advice that lowers the process's footprint.
func (system) Release(pages []byte) { _ = unix.Madvise(pages, unix.MADV_FREE_REUSABLE) }
