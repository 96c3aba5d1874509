package osmem

import (
	"bytes"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

var hugePagesAllowed = sync.OnceValue(func() bool {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	return err == nil && allowsHugePages(setting)
})

// allowsHugePages respects the user, and an administrator who has turned huge
// pages off, whom MADV_COLLAPSE would override.
func allowsHugePages(kernelSetting []byte) bool {
	return os.Getenv("FPBTREE_HUGEPAGES") != "off" && !bytes.Contains(kernelSetting, []byte("[never]"))
}

// MakeHuge asks for one huge page at an aligned address, keeping its contents.
// It leaves no lasting advice, so it is safe on the Go heap.
func MakeHuge(address uintptr) {
	if hugePagesAllowed() {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, address, HugePageBytes, unix.MADV_COLLAPSE)
	}
}

// MakeSlabHuge is MakeHuge for an aligned part of a slab that is not in use yet.
func MakeSlabHuge(page []byte) {
	if hugePagesAllowed() {
		page[0] = 0                                // the kernel makes no huge page where nothing is resident
		_ = unix.Madvise(page, unix.MADV_HUGEPAGE) // lifts the slab's MADV_NOHUGEPAGE, which blocks a collapse
		MakeHuge(uintptr(unsafe.Pointer(&page[0])))
		_ = unix.Madvise(page, unix.MADV_NOHUGEPAGE)
	}
}
