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
	"strings"
)

// Save makes what write writes the contents of the file at path, atomically and
// durably. A new file is private to its owner, and a replaced one keeps its
// access rights. If path is a symbolic link, its target is replaced.
//
// A process's saves to one file take turns. If write takes its snapshot when it
// is called, older contents therefore never replace newer ones.
//
// If write fails or panics the file stays as it was, and write's error is
// wrapped. Only an error after the rename, such as that of the directory's
// sync, leaves the new contents in place.
func Save(path string, write func(io.Writer) error) error {
	if err := save(path, write); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// LogSuffix ends the name of the log that lies beside a map's file until that is closed.
const LogSuffix = ".fpbtree-log"

var errInUse = errors.New("a map lives in that file and has not been closed, so replacing it would lose writes")

// syncFile is a variable so that tests can fail it.
var syncFile = (*os.File).Sync

func save(path string, write func(io.Writer) error) (err error) {
	if path, err = FollowLinks(path); err != nil {
		return err
	}
	if _, err := os.Lstat(path + LogSuffix); err == nil || strings.HasSuffix(path, LogSuffix) {
		return errInUse
	}
	dirPath, name := filepath.Split(path)
	dir, err := os.OpenRoot(dirPath + ".")
	if err != nil {
		return err
	}
	defer dir.Close() //nolint:errcheck // nothing is written through it
	dirInfo, err := dir.Stat(".")
	if err != nil {
		return err
	}
	defer awaitTurn(dirInfo, name).end()

	d, err := newDraft(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.close()) }()
	if err := write(d.file); err != nil {
		return err
	}
	if err := keepAccess(d.file, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("keeping its access rights: %w", err)
	}
	if err := syncFile(d.file); err != nil {
		return err
	}
	if err := d.rename(name); err != nil {
		return err
	}
	return syncName(d.dir, d.file)
}

const maxLinks = 255

var errIrregular = errors.New("not the name of a regular file")

// FollowLinks returns the path of the regular file that opening path would
// reach. Unlike filepath.EvalSymlinks, it accepts a missing target.
func FollowLinks(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		info, err := os.Lstat(path)
		switch {
		case name == "":
			return "", errIrregular
		case errors.Is(err, fs.ErrNotExist), err == nil && info.Mode().IsRegular():
			return path, nil
		case err != nil:
			return "", err
		case info.Mode()&fs.ModeSymlink == 0:
			return "", errIrregular
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + path // Join would cancel a ".." against a directory that may be a link
		}
	}
	return "", errors.New("too many levels of symbolic links")
}
