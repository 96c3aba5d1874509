package machine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/sys/unix"
)

// mostlyEvicted is the share of a file's pages that may stay cached.
const mostlyEvicted = 0.05

// Evict drops from the page cache the files in dir, with any unlinked one that
// this process has open there, and confirms that they have gone.
func Evict(dir string) error {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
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
	if err := unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED); err != nil {
		return os.NewSyscallError("fadvise", err)
	}
	share, err := cachedShare(file)
	if err == nil && share > mostlyEvicted {
		err = fmt.Errorf("%w: %.0f%% of the file stays in memory, as on tmpfs; set TMPDIR to a disk", errors.ErrUnsupported, 100*share)
	}
	return err
}

// cachedShare returns the share of the file's pages that are in the page cache.
func cachedShare(file *os.File) (_ float64, err error) {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return 0, err
	}
	size := int(info.Size())
	pages := (size + os.Getpagesize() - 1) / os.Getpagesize()
	contents, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return 0, os.NewSyscallError("mmap", err)
	}
	defer func() { err = errors.Join(err, unix.Munmap(contents)) }()
	// Mapped too, so that Go cannot move it while the kernel holds its address.
	flags, err := unix.Mmap(-1, 0, pages, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return 0, os.NewSyscallError("mmap", err)
	}
	defer func() { err = errors.Join(err, unix.Munmap(flags)) }()
	if _, _, errno := unix.Syscall(unix.SYS_MINCORE, address(contents), uintptr(size), address(flags)); errno != 0 {
		return 0, os.NewSyscallError("mincore", errno)
	}
	cached := 0
	for _, flag := range flags {
		cached += int(flag & 1)
	}
	return float64(cached) / float64(pages), nil
}

func address(mapping []byte) uintptr { return reflect.ValueOf(mapping).Pointer() }
