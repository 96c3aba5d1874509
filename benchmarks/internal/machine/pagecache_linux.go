package machine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Evict drops from the page cache the files in dir, with any unlinked one that
// this process has open there.
func Evict(dir string) error {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
	}
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil {
		return &os.PathError{Op: "statfs", Path: dir, Err: err}
	}
	if system.Type == unix.TMPFS_MAGIC {
		return fmt.Errorf("%w: files on tmpfs stay in memory; set TMPDIR to a disk", errors.ErrUnsupported)
	}
	dir += "/"
	// The kernel keeps a page that is mapped or dirty, so those come first.
	if err := dropMappedPages(dir); err != nil {
		return err
	}
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	if err != nil {
		return err
	}
	var paths []string
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil && strings.HasPrefix(target, dir) {
			paths = append(paths, descriptor)
		}
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.Type().IsRegular() {
			paths = append(paths, dir+file.Name())
		}
	}
	for _, path := range paths {
		// A store may remove an obsolete file at any time.
		if err := evictFile(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

func dropMappedPages(dir string) error {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(maps)) {
		if !strings.Contains(line, " "+dir) {
			continue
		}
		var start, end uintptr
		if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err != nil {
			return fmt.Errorf("reading /proc/self/maps: %w", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED); errno != 0 {
			return os.NewSyscallError("madvise", errno)
		}
	}
	return nil
}

func evictFile(path string) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := file.Sync(); err != nil {
		return err
	}
	return os.NewSyscallError("fadvise", unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}
