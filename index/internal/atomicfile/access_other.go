//go:build !unix && !windows

package atomicfile

import "os"

// keepAccess gives file the mode of the one at path.
func keepAccess(file *os.File, path string) error {
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	return file.Chmod(old.Mode())
}
