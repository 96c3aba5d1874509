package atomicfile

// SyncDir makes the rename durable. Windows cannot sync a directory that is open
// for reading, but syncing a file also writes its metadata.
func (d *fileDraft) SyncDir() error { return d.Sync() }
