//go:build (!unix || aix) && !windows

package atomicfile

import (
	"errors"
	"os"
)

// TryLock fails, since this system has no locks.
func TryLock(*os.File) error { return errors.ErrUnsupported }

// Unlock does nothing.
func Unlock(*os.File) {}
