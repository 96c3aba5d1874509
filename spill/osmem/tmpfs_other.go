//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package osmem

// InMemory reports false, since this system has no way to ask.
func InMemory(string) bool { return false }
