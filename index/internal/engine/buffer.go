package engine

import "sync"

// maxPooledBytes keeps one huge value from staying in memory as a buffer.
const maxPooledBytes = 256 << 10

// buffer is room for the encodings of one operation.
type buffer struct{ kept []byte }

var buffers = sync.Pool{New: func() any { return &buffer{make([]byte, 0, 512)} }}

// free returns an empty slice to append to.
func (b *buffer) free() []byte { return b.kept[len(b.kept):] }

// lend takes what was appended to free, which is valid until the next call of
// free. If it did not fit, the buffer grows for next time.
func (b *buffer) lend(appended []byte) []byte {
	if needed := len(b.kept) + len(appended); needed > cap(b.kept) && 2*needed <= maxPooledBytes {
		b.kept = make([]byte, 0, 2*needed) // earlier results keep the old array
	}
	return appended
}

// keep is lend, but the result is valid until the operation ends.
func (b *buffer) keep(appended []byte) []byte {
	if len(appended) > cap(b.free()) {
		return b.lend(appended)
	}
	b.kept = b.kept[:len(b.kept)+len(appended)]
	return appended
}
