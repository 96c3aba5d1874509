//go:build !windows

package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

// Open opens a file for reading, in a way that lets Save replace it meanwhile.
func Open(path string) (*os.File, error) { return os.Open(path) }

func createPrivate(dir *os.Root, name string) (*os.File, error) {
	return dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// syncRename makes the rename durable, if the file system can sync a directory.
func (d draft) syncRename() error {
	dir, err := d.dir.Open(".")
	if err != nil {
		return err
	}
	err = syncFile(dir)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, dir.Close())
}
