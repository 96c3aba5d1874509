//go:build !linux

package machine

import (
	"errors"
	"fmt"
)

var errNeedsLinux = fmt.Errorf("%w: it needs Linux", errors.ErrUnsupported)

// AnonymousBytes is measured only on Linux.
func AnonymousBytes() (int64, error) { return 0, errNeedsLinux }

// Evict works only on Linux.
func Evict(string) error { return errNeedsLinux }

// ReadIO works only on Linux.
func ReadIO() (IO, error) { return IO{}, errNeedsLinux }

// DeviceReads works only on Linux.
func DeviceReads(string) (int64, error) { return 0, errNeedsLinux }
