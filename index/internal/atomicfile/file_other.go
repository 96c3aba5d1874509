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
	return dir.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

// OpenToWrite opens a file for reading and writing, in a way that lets it be renamed meanwhile.
func OpenToWrite(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDWR, 0) }

// syncName makes a file's name durable, if the file system can sync a directory.
func syncName(in *os.Root, _ *os.File) error {
	dir, err := in.Open(".")
	if err != nil {
		return err
	}
	err = syncFile(dir)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, dir.Close())
}
