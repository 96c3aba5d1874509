//go:build freebsd || netbsd || openbsd || dragonfly

package osmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func createScratch(dir string) (*os.File, error) { return createUnlinked(dir) }

func (system) Reserve(length int) ([]byte, error) { return mapAnonymous(length) }

func (system) Commit([]byte) error { return nil }

// Release maps new pages over the old. After any advice, the old ones would
// stay charged to the process until memory ran short.
func (system) Release(pages []byte) {
	_, _ = unix.MmapPtr(-1, 0, unsafe.Pointer(&pages[0]), uintptr(len(pages)),
		unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_FIXED)
}
