package engine

const (
	concurrentWrites = "index: concurrent map writes: use Options.Concurrent, or a lock of your own"
	concurrentRead   = "index: concurrent map read and map write: use Options.Concurrent, or a lock of your own"
)

// ExpectNoWriter catches a read beside an unsynchronised write, at best effort.
func (e *Engine) ExpectNoWriter() {
	if e.writing {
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
