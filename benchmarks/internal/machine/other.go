//go:build !linux

package machine

import (
	"errors"
	"fmt"
)

var errNeedsLinux = fmt.Errorf("%w: it needs Linux", errors.ErrUnsupported)

// AnonymousBytes is measured only on Linux.
func AnonymousBytes(int) (int64, error) { return 0, errNeedsLinux }

// Evict works only on Linux.
func Evict(string) error { return errNeedsLinux }

// WrittenBytes is measured only on Linux.
func WrittenBytes() (int64, error) { return 0, errNeedsLinux }
