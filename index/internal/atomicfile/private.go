package atomicfile

import (
	"os"
	"path/filepath"
)

// CreatePrivate makes a new file that only its owner can use, and opens it as OpenToWrite does.
func CreatePrivate(path string) (*os.File, error) {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close() //nolint:errcheck // nothing is written through it
	return createPrivate(dir, filepath.Base(path))
}

// SyncName makes it durable that a file is at path.
func SyncName(file *os.File, path string) error {
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close() //nolint:errcheck // nothing is written through it
	return syncName(dir, file)
}
