//go:build !linux

package osmem

// Resident reports false, since only Linux is asked.
func Resident([]byte) bool { return false }
