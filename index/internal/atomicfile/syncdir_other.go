//go:build !windows

package atomicfile

import "errors"

// SyncDir makes the rename durable.
func (d *fileDraft) SyncDir() error {
	dir, err := d.dir.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
