package engine

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// A walk of a whole map calls the methods of its values, and they may lead back to
// the map. encoding/json, gob and fmt pass no state through such calls, so a cycle
// shows only as one goroutine entering the same map again and again.

var errCycle = errors.New("the map holds itself, through one of its keys or values")

// cyclesFound counts the walks that have failed with errCycle.
var cyclesFound atomic.Uint64

// A walker is a goroutine that is walking a map. Naming a goroutine takes
// microseconds, so the first to begin, which is usually alone, stays nameless.
type walker struct {
	of        *Engine
	goroutine string
	lap       int
}

// maxLaps lets a named walker come back once, as a writer that prints the map does.
const maxLaps = 3

var walkers sync.Map // the set of them

// beginWalk fails if the goroutine is going round in a cycle.
func (e *Engine) beginWalk() (walker, error) {
	w := walker{of: e}
	for ; w.lap < maxLaps; w.lap++ {
		if w.lap == 1 {
			w.goroutine = goroutineName()
		}
		if _, taken := walkers.LoadOrStore(w, nil); !taken {
			return w, nil
		}
	}
	cyclesFound.Add(1)
	return w, errCycle
}

func (w walker) end() { walkers.Delete(w) }

// goroutineName returns the start of a stack trace, such as "goroutine 7 ".
func goroutineName() string {
	trace := make([]byte, 40)
	name, _, _ := bytes.Cut(trace[:runtime.Stack(trace, false)], []byte("["))
	return string(name)
}
