package machine

import (
	"fmt"
	"os"
	"strings"
)

// AnonymousBytes returns the resident memory of a process that no file backs.
// Mapped file pages are left out: they are the kernel's to reclaim.
func AnonymousBytes(pid int) (int64, error) {
	kib, err := procField(fmt.Sprintf("/proc/%d/status", pid), "RssAnon")
	return kib << 10, err
}

// WrittenBytes returns the bytes that this process has passed to write calls so far.
func WrittenBytes() (int64, error) { return procField("/proc/self/io", "wchar") }

func procField(path, name string) (value int64, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, field, _ := strings.Cut(string(text), name+":")
	if _, err := fmt.Sscan(field, &value); err != nil {
		return 0, fmt.Errorf("%s: reading %s: %w", path, name, err)
	}
	return value, nil
}
