package machine

import (
	"fmt"
	"os"
	"strings"
)

// AnonymousBytes returns the resident memory of a process that no file backs.
// Mapped file pages are left out: they are the kernel's to reclaim.
func AnonymousBytes(pid int) (int64, error) {
	path := fmt.Sprintf("/proc/%d/status", pid)
	status, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, field, _ := strings.Cut(string(status), "RssAnon:")
	var kib int64
	if _, err := fmt.Sscan(field, &kib); err != nil {
		return 0, fmt.Errorf("%s: reading RssAnon: %w", path, err)
	}
	return kib << 10, nil
}
