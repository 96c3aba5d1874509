//go:build darwin || freebsd || netbsd || openbsd || dragonfly

package osmem

import (
	"os"

	"golang.org/x/sys/unix"
)

// On macOS and the BSDs, MADV_DONTNEED keeps a page's contents.
const releaseAdvice = unix.MADV_FREE

func createScratch(dir string) (*os.File, error) { return createUnlinked(dir) }
