package machine

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// AnonymousBytes returns the resident memory of this process that no file backs.
// Mapped file pages are left out: they are the kernel's to reclaim.
func AnonymousBytes() (int64, error) {
	var kib int64
	err := readFields("/proc/self/status", map[string]*int64{"RssAnon": &kib})
	return kib << 10, err
}

// ReadIO returns this process's counts so far.
func ReadIO() (io IO, err error) {
	err = readFields("/proc/self/io", map[string]*int64{"wchar": &io.BytesPassedToWrite, "read_bytes": &io.BytesFromDisk})
	return io, err
}

func readFields(path string, fields map[string]*int64) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for name, value := range fields {
		_, field, _ := strings.Cut(string(text), name+":")
		if _, err := fmt.Sscan(field, value); err != nil {
			return fmt.Errorf("%s: reading %s: %w", path, name, err)
		}
	}
	return nil
}

// DeviceReads returns the read requests that the disk under dir has completed,
// for every process: the kernel does not count them for one.
func DeviceReads(dir string) (reads int64, err error) {
	var info unix.Stat_t
	if err := unix.Stat(dir, &info); err != nil {
		return 0, &os.PathError{Op: "stat", Path: dir, Err: err}
	}
	device := uint64(info.Dev) //nolint:unconvert // it has 32 bits on some processors
	text, err := os.ReadFile(fmt.Sprintf("/sys/dev/block/%d:%d/stat", unix.Major(device), unix.Minor(device)))
	if err != nil {
		return 0, fmt.Errorf("%w: %s is not on a single block device", errors.ErrUnsupported, dir)
	}
	_, err = fmt.Sscan(string(text), &reads)
	return reads, err
}
