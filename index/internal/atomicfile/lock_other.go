//go:build (!unix || aix) && !windows

package atomicfile

import (
	"errors"
	"os"
)

func tryLock(*os.File) error { return errors.ErrUnsupported }
