//go:build !linux

package osmem

// Resident reports false, since only Linux is asked.
func Resident([]byte) bool { return false }

// MakeHuge is advice that only Linux takes.
func MakeHuge(uintptr) {}

// MakeSlabHuge is advice that only Linux takes.
func MakeSlabHuge([]byte) {}
