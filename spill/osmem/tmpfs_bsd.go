//go:build darwin || freebsd || dragonfly

package osmem

import "golang.org/x/sys/unix"

// InMemory reports whether a directory is known to keep its files in memory.
func InMemory(dir string) bool {
	var fs unix.Statfs_t
	if unix.Statfs(dir, &fs) != nil {
		return false
	}
	kind := unix.ByteSliceToString(fs.Fstypename[:])
	return kind == "tmpfs" || kind == "mfs"
}
