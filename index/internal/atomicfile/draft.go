package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Drafts are numbered from 0 in each directory, so that those of dead processes
// are found without listing it. A draft is locked while it is in use, and only
// the holder of the lock renames or removes it.
func draftName(number int) string { return fmt.Sprintf(".fpbtree-save-%d.tmp", number) }

// sweepGap is how many unused numbers in a row end the search for drafts.
const sweepGap = 16

// errLocked means that another open file holds the lock.
var errLocked = errors.New("locked")

type fileDraft struct {
	*os.File
	// Through a Root, Windows too renames and removes files that are open.
	dir     *os.Root
	name    string
	renamed bool
}

func newDraft(path string) (draft, error) {
	dir, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	sweep(dir)
	for number := 0; ; number++ {
		name := draftName(number)
		file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return nil, errors.Join(err, dir.Close())
		}
		// Where locks do not work, no sweep can take the file either.
		if err := claim(dir, name, file); !errors.Is(err, errLocked) {
			return &fileDraft{File: file, dir: dir, name: name}, nil
		}
		_ = file.Close() // another save's sweep came first, and removes it
	}
}

// claim locks file, and returns errLocked unless name still leads to it.
func claim(dir *os.Root, name string, file *os.File) error {
	if err := tryLock(file); err != nil {
		return err
	}
	opened, err := file.Stat()
	if err != nil {
		return err
	}
	named, err := dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(opened, named) {
		return errLocked
	}
	return err
}

// sweep removes the drafts that nobody holds. One that it cannot remove, such
// as another user's, is no reason to fail a save.
func sweep(dir *os.Root) {
	for number, unused := 0, 0; unused < sweepGap; number++ {
		name := draftName(number)
		info, err := dir.Lstat(name)
		if err != nil {
			unused++
			continue
		}
		unused = 0
		if !info.Mode().IsRegular() {
			continue
		}
		if file, err := dir.Open(name); err == nil {
			if claim(dir, name, file) == nil {
				_ = dir.Remove(name)
			}
			_ = file.Close()
		}
	}
}

func (d *fileDraft) Rename(name string) error {
	err := d.dir.Rename(d.name, name)
	d.renamed = err == nil
	return err
}

func (d *fileDraft) Close() error {
	var err error
	if !d.renamed {
		err = d.dir.Remove(d.name)
	}
	return errors.Join(err, d.File.Close(), d.dir.Close())
}
