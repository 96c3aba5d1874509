package engine

const (
	concurrentWrites = "index: concurrent map writes: use Options.Concurrent, or a lock of your own"
	concurrentRead   = "index: concurrent map read and map write: use Options.Concurrent, or a lock of your own"
)

// WriteCount goes up by one as a write begins, and again as it ends. It catches
// unsynchronised goroutines at best effort, as the built-in map does. Their panic
// is no *Error, so Try lets it pass.
type WriteCount uint32

func (c WriteCount) writing() bool { return c&1 != 0 }

// BeginReading returns what EndReading needs to see even a write that came and went.
func (e *Engine) BeginReading() WriteCount {
	count := e.writes
	if count.writing() {
		panic(concurrentRead)
	}
	return count
}

// EndReading comes after the last use of what was found.
func (e *Engine) EndReading(before WriteCount) {
	if e.writes != before {
		panic(concurrentRead)
	}
}

// BeginWriting marks the map as being written.
func (e *Engine) BeginWriting() {
	if e.writes.writing() {
		panic(concurrentWrites)
	}
	e.writes++
}

// EndWriting ends what BeginWriting began.
func (e *Engine) EndWriting() {
	if !e.writes.writing() {
		panic(concurrentWrites)
	}
	e.writes++
}
