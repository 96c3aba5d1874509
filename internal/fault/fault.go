// Package fault carries a failure from deep inside an operation to its top. The
// code in between has no error results, which keeps the fast paths short.
package fault

import (
	"errors"
	"fmt"
)

var (
	// ErrFull means that neither the budget nor the file has room.
	ErrFull = errors.New("no room to spill")
	// ErrTooLarge means that a key or a value is over its size limit.
	ErrTooLarge = errors.New("too large")
	// ErrCorrupt means that stored bytes cannot be read, or are not as written.
	ErrCorrupt = errors.New("data is unreadable or corrupt")
)

// Error is the failure of an operation on a map.
type Error struct {
	// Op is the name of the method.
	Op string
	// Err is the cause.
	Err error
}

func (e *Error) Error() string { return "index: " + e.Op + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// failure is what Fail panics with. It is unexported so that no other panic can
// be mistaken for it.
type failure struct{ err error }

// Fail abandons the current operation with an error that Recover returns.
func Fail(err error) { panic(failure{err}) }

// Corrupt is Fail with ErrCorrupt and a description.
func Corrupt(format string, args ...any) {
	Fail(fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...)))
}

// Recover returns the error behind a recovered panic that came from Fail, and
// nil for any other.
func Recover(panicked any) error {
	f, _ := panicked.(failure)
	return f.err
}

// Catch runs f, and returns the error that it gives to Fail, or nil.
func Catch(f func()) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			if err = Recover(panicked); err == nil {
				panic(panicked)
			}
		}
	}()
	f()
	return nil
}
