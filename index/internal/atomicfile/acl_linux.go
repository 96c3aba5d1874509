package atomicfile

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	accessListAttribute = "system.posix_acl_access"
	maxAttributeBytes   = 64 << 10
)

// accessListOf returns nil for a file that has only a mode.
func accessListOf(path string) ([]byte, error) {
	list := make([]byte, maxAttributeBytes)
	n, err := unix.Getxattr(path, accessListAttribute, list)
	if err != nil {
		return nil, unlessAbsent(err)
	}
	return list[:n], nil
}

// setAccessList with nil removes the list that file may have from its directory.
func setAccessList(file *os.File, list []byte) error {
	if list == nil {
		return unlessAbsent(unix.Fremovexattr(int(file.Fd()), accessListAttribute))
	}
	return unix.Fsetxattr(int(file.Fd()), accessListAttribute, list, 0)
}

func unlessAbsent(err error) error {
	if errors.Is(err, unix.ENODATA) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
