// Package atomicfile replaces a file so that, after a crash at any point, its
// path holds the old contents or the new.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Save makes what write writes the contents of the file at path, atomically and
// durably. A new file is private to its owner, and a replaced one keeps its
// mode. If path is a symbolic link, its target is replaced.
//
// If write fails or panics the file stays as it was, and write's error is
// wrapped. Only an error after the rename, such as that of the directory's
// sync, leaves the new contents in place.
func Save(path string, write func(io.Writer) error) error {
	if err := save(path, write, newDraft); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// A draft is a temporary file that is to replace another in its directory. It
// is an interface so that tests can fail each call.
type draft interface {
	io.Writer
	Chmod(fs.FileMode) error
	Sync() error
	Rename(name string) error
	SyncDir() error
	// Close removes a draft that was not renamed.
	Close() error
}

func save(path string, write func(io.Writer) error, create func(dir string) (draft, error)) (err error) {
	path, old, err := followLinks(path)
	if err != nil {
		return err
	}
	dir, name := filepath.Split(path)
	if name == "" || old != nil && !old.Mode().IsRegular() {
		return errors.New("not the name of a regular file")
	}
	d, err := create(dir + ".")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()

	if err := write(d); err != nil {
		return err
	}
	if old != nil {
		if err := d.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	if err := d.Sync(); err != nil {
		return err
	}
	if err := d.Rename(name); err != nil {
		return err
	}
	return d.SyncDir()
}

const maxLinks = 255

// followLinks returns the path that opening path would reach, and the file that
// is there or nil. Unlike filepath.EvalSymlinks, it accepts a missing target.
func followLinks(path string) (string, fs.FileInfo, error) {
	for range maxLinks {
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, nil, nil
		}
		if err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, info, err
		}
		target, err := os.Readlink(path)
		if err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(target) {
			// Join would cancel a ".." against a directory that may be a link.
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return "", nil, errors.New("too many levels of symbolic links")
}
