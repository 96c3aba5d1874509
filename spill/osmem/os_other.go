//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly || windows)

package osmem

import (
	"errors"
	"os"
)

// Without mmap, frames stay on the Go heap and cold groups are read into copies.
const canAlloc = false

func createScratch(dir string) (*os.File, error) { return createUnlinked(dir) }

func asScratch(f *os.File) File { return unmapped{plainFile{f}} }

func (system) Reserve(int) ([]byte, error) { return nil, errors.ErrUnsupported }

func (system) Commit([]byte) error { return errors.ErrUnsupported }

func (system) Release([]byte) {}

// WillNeed is advice that this system does not take.
func WillNeed([]byte) {}
