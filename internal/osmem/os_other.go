//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly || windows)

package osmem

import (
	"errors"
	"os"
)

// Without mmap, frames stay on the Go heap and cold groups are read into copies.
const canAlloc = false

func createScratch(dir string) (*os.File, error) { return createUnlinked(dir) }

func (scratch) Map(int64, int) ([]byte, error) { return nil, nil }

func (scratch) Unmap([]byte) error { return nil }

func alloc(int) ([]byte, error) { return nil, errors.ErrUnsupported }

// Release is advice that this system does not take.
func Release([]byte) {}

// WillNeed is advice that this system does not take.
func WillNeed([]byte) {}
