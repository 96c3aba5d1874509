package engine

import (
	"sync"

	"github.com/fpbtree/fpbtree/index/internal/tree"
)

// maxPooledBytes keeps one huge value from staying in memory in an arena.
const maxPooledBytes = 256 << 10

// arena is room for the encodings and surveys of one operation.
type arena struct {
	kept   []byte
	survey tree.Survey
}

var arenas = sync.Pool{New: func() any { return &arena{kept: make([]byte, 0, 512)} }}

// free returns an empty slice to append to.
func (a *arena) free() []byte { return a.kept[len(a.kept):] }

// useOnce takes what was appended to free, which is valid until the next call of
// free. If it did not fit, the arena grows for next time.
func (a *arena) useOnce(appended []byte) []byte {
	if needed := len(a.kept) + len(appended); needed > cap(a.kept) && 2*needed <= maxPooledBytes {
		a.kept = make([]byte, 0, 2*needed) // earlier results keep the old array
	}
	return appended
}

// keep is useOnce, but the result is valid until the operation ends.
func (a *arena) keep(appended []byte) []byte {
	if len(appended) > cap(a.free()) {
		return a.useOnce(appended)
	}
	a.kept = a.kept[:len(a.kept)+len(appended)]
	return appended
}
