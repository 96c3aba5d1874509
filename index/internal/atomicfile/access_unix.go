//go:build unix

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// keepAccess gives file the owner, group, access list and mode of the one at
// path. Where the process may not, nobody else gains access.
func keepAccess(file *os.File, path string) error {
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	list, err := accessListOf(path)
	if err != nil {
		return err
	}
	ids, mode := old.Sys().(*syscall.Stat_t), old.Mode().Perm()
	switch err := file.Chown(-1, int(ids.Gid)); {
	case err == nil:
	case !isRefusal(err):
		return err
	case list != nil: // its entry for the group would apply to another group
		list, mode = nil, mode&0o700
	default: // members of the two groups change places with everyone else
		common := mode >> 3 & mode & 0o7
		mode = mode&0o700 | common<<3 | common
	}
	if err := setAccessList(file, list); err != nil {
		return err
	}
	if err := file.Chmod(mode); err != nil {
		return err
	}
	if err := file.Chown(int(ids.Uid), -1); !isRefusal(err) {
		return err
	}
	return nil
}

// isRefusal reports whether chown may not use that ID. EINVAL is for one from outside a container.
func isRefusal(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported)
}
