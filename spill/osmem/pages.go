package osmem

import "os"

// Pager is the system calls behind memory outside the Go heap.
type Pager interface {
	// Reserve returns page-aligned addresses, which are never unmapped.
	Reserve(length int) ([]byte, error)
	// Commit makes reserved or released pages usable, and charges the process for them.
	Commit(pages []byte) error
	// Release takes pages off the process's charge, and may drop their contents.
	Release(pages []byte)
}

type system struct{}

// Pages is this system's Pager. Tests imitate other systems with it.
var Pages Pager = system{}

// Commit readies whole pages of a slab for use. They have any contents, but
// from now on keep them.
func Commit(pages []byte) error {
	if err := Pages.Commit(pages); err != nil {
		return err
	}
	// Some systems may zero a released page at any time until it is next written.
	for i := 0; i < len(pages); i += os.Getpagesize() {
		pages[i] = 0
	}
	return nil
}

// Release gives the OS whole pages of a slab. They must not be touched until Commit.
func Release(pages []byte) { Pages.Release(pages) }
