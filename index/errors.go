package index

import (
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/internal/fault"
)

// The causes that an [Error] may wrap, besides a codec's own.
var (
	// ErrClosed means that the map has been closed.
	ErrClosed = engine.ErrClosed
	// ErrTooLarge means a key over 32 KiB or a value over 64 MiB, once encoded.
	ErrTooLarge = engine.ErrTooLarge
	// ErrSpillFull means that neither the budget nor the disk has room.
	ErrSpillFull = fault.ErrFull
	// ErrCorrupt means that a spill file, a saved map, or a map's file or its log
	// cannot be read, is damaged or is cut short.
	ErrCorrupt = fault.ErrCorrupt
	// ErrFormat means that what is being loaded or opened is another kind of file,
	// is in a newer version of the format, or has other types.
	ErrFormat = savefile.ErrFormat
	// ErrLocked means that another map, in any process, has the file open.
	ErrLocked = mapfile.ErrLocked
)

// Error is the failure of an operation on a map. Its field Op is the name of the
// method, and its field Err is the cause, which Unwrap returns.
type Error = fault.Error

// Try runs f, and returns the [*Error] that f panics with, or nil if it does not
// panic. Any other panic continues.
func Try(f func()) (err error) {
	defer func() {
		switch panicked := recover().(type) {
		case nil:
		case *Error:
			err = panicked
		default:
			panic(panicked)
		}
	}()
	f()
	return nil
}
