package machine

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Warm reads the files in dir into the page cache. Some systems drop files that have lain idle, even with memory to spare.
func Warm(dir string) error {
	files, err := os.ReadDir(dir)
	for _, entry := range files {
		// A store may remove an obsolete file at any time.
		if file, openErr := os.Open(filepath.Join(dir, entry.Name())); openErr == nil {
			_, readErr := io.Copy(io.Discard, file)
			err = errors.Join(err, readErr, file.Close())
		} else if !errors.Is(openErr, fs.ErrNotExist) {
			err = errors.Join(err, openErr)
		}
	}
	return err
}
