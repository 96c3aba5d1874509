package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// A draft is a temporary file that is to replace another in its directory. It is
// locked while in use, and only the holder of the lock renames or removes it.
type draft struct {
	file *os.File
	// Through a Root, Windows too renames and removes files that are open.
	dir  *os.Root
	name string
}

// Drafts are numbered from 0 in each directory, so that those of dead processes
// are found without listing it.
func draftName(number int) string { return fmt.Sprintf(".fpbtree-save-%d.tmp", number) }

// sweepGap is how many unused numbers in a row end the search for drafts.
const sweepGap = 16

var (
	// ErrLocked is the failure of TryLock.
	ErrLocked  = errors.New("another open file holds the lock")
	errRemoved = errors.New("its temporary file was removed while it was being written")
)

func newDraft(dir *os.Root) (draft, error) {
	sweep(dir)
	for number := 0; ; number++ {
		name := draftName(number)
		file, err := createPrivate(dir, name)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return draft{}, err
		}
		// Where locks do not work, no sweep can take the file either.
		d := draft{file, dir, name}
		if !errors.Is(TryLock(file), ErrLocked) && !errors.Is(d.checkName(), errRemoved) {
			return d, nil
		}
		_ = file.Close() // another save's sweep came first, and removes it
	}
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
		access := os.O_WRONLY // NFS locks only a file that is open for writing
		if info.Mode()&0o200 == 0 {
			access = os.O_RDONLY
		}
		file, err := dir.OpenFile(name, access, 0)
		if err != nil {
			continue
		}
		if TryLock(file) == nil {
			_ = draft{file, dir, name}.close()
		} else {
			_ = file.Close()
		}
	}
}

// checkName returns errRemoved unless the name still leads to the file. A lock
// does not keep a file from being removed, and then another save takes its name.
func (d draft) checkName() error {
	opened, err := d.file.Stat()
	if err != nil {
		return err
	}
	named, err := d.dir.Lstat(d.name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(opened, named) {
		return errRemoved
	}
	return err
}

func (d draft) rename(name string) error {
	if err := d.checkName(); err != nil {
		return err
	}
	return d.dir.Rename(d.name, name)
}

// close removes the draft, unless it has been renamed.
func (d draft) close() error {
	var err error
	if d.checkName() == nil {
		err = d.dir.Remove(d.name)
	}
	return errors.Join(err, d.file.Close())
}
