package engine

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
)

// A traversal of a whole map calls the methods of its values, and they may lead back to
// the map. encoding/json, gob and fmt pass no state through such calls, so a cycle
// shows only as one goroutine entering the same map again and again.

var errCycle = errors.New("the map holds itself, through one of its keys or values")

// cyclesFound counts the traversals that have failed with errCycle.
var cyclesFound atomic.Uint64

// A traverser is a goroutine that is traversing a map. Naming a goroutine takes
// microseconds, so the first to begin, which is usually alone, stays nameless.
type traverser struct {
	of        *Engine
	goroutine string
	lap       int
}

// maxLaps lets a named traverser come back once, as a writer that prints the map does.
const maxLaps = 3

var traversers sync.Map // the set of them

// beginTraversal fails if the goroutine is going round in a cycle.
func (e *Engine) beginTraversal() (traverser, error) {
	w := traverser{of: e}
	for ; w.lap < maxLaps; w.lap++ {
		if w.lap == 1 {
			w.goroutine = goroutineName()
		}
		if _, taken := traversers.LoadOrStore(w, nil); !taken {
			return w, nil
		}
	}
	cyclesFound.Add(1)
	return w, errCycle
}

func (w traverser) end() { traversers.Delete(w) }

// goroutineName returns the start of a stack trace, such as "goroutine 7 ".
func goroutineName() string {
	trace := make([]byte, 40)
	name, _, _ := bytes.Cut(trace[:runtime.Stack(trace, false)], []byte("["))
	return string(name)
}
