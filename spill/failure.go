package spill

import (
	"errors"
	"fmt"
)

var (
	// ErrFull means that neither the budget nor the file has room.
	ErrFull = errors.New("no room to spill")
	// ErrCorrupt means that stored bytes cannot be read, or are not as written.
	ErrCorrupt = errors.New("data is unreadable or corrupt")
)

// failure is what a Table panics with. It is unexported so that no other
// panic can be mistaken for it.
type failure struct{ err error }

// Fail abandons the current operation with an error that Recover returns.
func Fail(err error) { panic(failure{err}) }

// Corrupt is Fail with ErrCorrupt and a description.
func Corrupt(format string, args ...any) {
	Fail(fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...)))
}

// Recover returns the error behind a recovered panic that came from Fail or
// from a fault in the table's file, and nil for any other. Faults panic only
// while debug.SetPanicOnFault is on.
func (t *Table) Recover(panicked any) error {
	switch p := panicked.(type) {
	case failure:
		return p.err
	case interface{ Addr() uintptr }:
		if t.pool != nil && t.pool.file.maps(p.Addr()) {
			return fmt.Errorf("%w: the spill file is truncated, or its disk has failed", ErrCorrupt)
		}
	}
	return nil
}

// Attempt runs f, and returns the error that Recover finds in its panic.
func (t *Table) Attempt(f func()) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			if err = t.Recover(panicked); err == nil {
				panic(panicked)
			}
		}
	}()
	f()
	return nil
}
