//go:build !linux

package osmem

// MakeHuge is advice that only Linux takes.
func MakeHuge(uintptr) {}

// MakeSlabHuge is advice that only Linux takes.
func MakeSlabHuge([]byte) {}
