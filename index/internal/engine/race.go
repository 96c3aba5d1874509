package engine

const (
	concurrentWrites = "index: concurrent map writes: use Options.Concurrent, or a lock of your own"
	concurrentRead   = "index: concurrent map read and map write: use Options.Concurrent, or a lock of your own"
)

// BeginReading and EndReading catch a read beside an unsynchronised write, at best effort.
// The second takes what the first returned, and so also sees a write that came and went.
func (e *Engine) BeginReading() (version uint64) {
	version = e.entries.Tree.Version()
	if e.writing {
		panic(concurrentRead)
	}
	return version
}

// EndReading comes after the last use of what was found.
func (e *Engine) EndReading(version uint64) {
	if e.writing || e.entries.Tree.Version() != version {
		panic(concurrentRead)
	}
}

// BeginWriting and EndWriting catch unsynchronised writers, at best effort, as
// the built-in map does. Their panic is no *Error, so Try lets it pass.
func (e *Engine) BeginWriting() {
	if e.writing {
		panic(concurrentWrites)
	}
	e.writing = true
}

// EndWriting ends what BeginWriting began.
func (e *Engine) EndWriting() {
	if !e.writing {
		panic(concurrentWrites)
	}
	e.writing = false
}
