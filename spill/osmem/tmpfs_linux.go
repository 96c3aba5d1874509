package osmem

import "golang.org/x/sys/unix"

// InMemory reports whether a directory is known to keep its files in memory.
func InMemory(dir string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	kind := uint32(fs.Type) // its width and sign vary with the processor
	return kind == unix.TMPFS_MAGIC || kind == unix.RAMFS_MAGIC
}
