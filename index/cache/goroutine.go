package cache

import (
	"runtime/debug"
	"strings"
)

// A goroutineID is a goroutine's number, as a stack trace prints it.
type goroutineID string

// currentGoroutine names the caller's goroutine and the one that started it. It
// takes microseconds, so it is for a caller that is about to wait. Go has no
// other way to tell that a call comes from within a callback. A trace reads:
//
//	goroutine 7 [running]:
//	…
//	created by main.serve in goroutine 1
func currentGoroutine() (self, parent goroutineID) {
	trace := string(debug.Stack())
	number, _, _ := strings.Cut(strings.TrimPrefix(trace, "goroutine "), " ")
	_, creator, _ := strings.Cut(trace, " in goroutine ")
	creator, _, _ = strings.Cut(creator, "\n")
	if creator == "" {
		creator = "none"
	}
	return goroutineID(number), goroutineID(creator)
}
