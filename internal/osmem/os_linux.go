package osmem

import (
	"bytes"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const releaseAdvice = unix.MADV_DONTNEED

func createScratch(dir string) (*os.File, error) {
	// This file never has a name, but not every file system can make one.
	if f, err := os.OpenFile(dir, os.O_RDWR|os.O_EXCL|unix.O_TMPFILE, 0o600); err == nil {
		return f, nil
	}
	return createUnlinked(dir)
}

// Resident reports whether the first of some mapped pages is in memory.
func Resident(pages []byte) bool {
	var state [1]byte
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&pages[0])), 1, uintptr(unsafe.Pointer(&state)))
	return errno == 0 && state[0]&1 != 0
}

// MADV_COLLAPSE would override an administrator who has turned huge pages off.
var hugePagesAllowed = sync.OnceValue(func() bool {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return err == nil && !bytes.Contains(setting, []byte("[never]"))
})

// MakeHuge asks for one huge page at an aligned address, keeping its contents.
// It leaves no lasting advice, so it is safe on the Go heap.
func MakeHuge(address uintptr) {
	if hugePagesAllowed() {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, address, HugePageBytes, unix.MADV_COLLAPSE)
	}
}
