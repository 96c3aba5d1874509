package cache

import (
	"runtime/debug"
	"strings"
)

// A goroutineID is a goroutine's number, as a stack trace prints it.
type goroutineID string

type goroutine struct {
	id, parent goroutineID
	holdsKey   bool // it is inside holdingKey
}

// holdingKey runs the function of an Update or a load, for which other calls on
// its key wait. Its only job is to show in a stack trace.
func holdingKey(f func()) { f() }

// currentGoroutine describes the caller's goroutine. It takes microseconds, so it
// is for a caller that is about to wait. Go has no other way to tell that a call
// comes from within a callback. A trace reads:
//
//	goroutine 7 [running]:
//	…
//	…/index/cache.holdingKey(...)
//	…
//	created by main.serve in goroutine 1
func currentGoroutine() goroutine {
	trace := string(debug.Stack())
	number, _, _ := strings.Cut(strings.TrimPrefix(trace, "goroutine "), " ")
	_, creator, _ := strings.Cut(trace, " in goroutine ")
	creator, _, _ = strings.Cut(creator, "\n")
	if creator == "" {
		creator = "none"
	}
	return goroutine{goroutineID(number), goroutineID(creator), strings.Contains(trace, "/index/cache.holdingKey(")}
}
