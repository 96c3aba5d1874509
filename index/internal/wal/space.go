package wal

import (
	"fmt"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// spareBytes are kept free beyond the calls, for headers and marks.
const spareBytes = 16 * headerBytes

// space is the state of the log's file. Two rules govern it. Zeros are written ahead of the
// records, so that a full disk refuses a call before the map changes. And no record is written
// beyond the size that is durable, so a chain that runs into the file's end shows that it was cut.
type space struct {
	size, syncedSize int64
	cuts             int // how often the file has been shortened
	// allocated is how many bytes the even and the odd generations have on the disk.
	allocated [2]int64
	// oldest is the first generation that a recovery could need.
	oldest   uint64
	expected int64
}

var zeros [blockBytes]byte

func noRoom(err error) error { return fmt.Errorf("%w: extending the log: %w", fault.ErrFull, err) }

// Reserve makes room for an Append of that many bytes, or fails with fault.ErrFull.
func (l *Log) Reserve(bytes int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil {
		return l.err
	}
	return l.allocate(l.next, len(l.record)+bytes+spareBytes)
}

// Used returns how many bytes a new generation would free, beyond a few marks.
func (l *Log) Used() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(l.next.plus(len(l.record)).Offset-spareBytes, 0)
}

func (s *space) hasRoom(at Position, bytes int) bool {
	return at.plus(bytes).Offset <= s.allocated[at.Generation%2]
}

func (l *Log) allocate(at Position, bytes int) error {
	if l.hasRoom(at, bytes) {
		return nil
	}
	end := at.plus(bytes).Offset
	if sizeFor(end+end/4) > l.size && l.resize(sizeFor(end+end/2)) == nil && l.Interval > 0 {
		l.syncSoon() // so that no write has to wait for a sync of the size
	}
	if sizeFor(end) > l.size {
		if err := l.resize(sizeFor(end)); err != nil {
			return noRoom(err)
		}
	}
	for allocated := &l.allocated[at.Generation%2]; !l.hasRoom(at, bytes); *allocated += blockBytes {
		if err := l.writeAt(zeros[:], Position{at.Generation, *allocated}); err != nil {
			return noRoom(err)
		}
	}
	return nil
}

func (l *Log) resize(size int64) error {
	if size < l.size { // even a failure may have cut it
		l.cuts++
		l.size, l.syncedSize = size, min(l.syncedSize, size)
		l.allocated = [2]int64{min(l.allocated[0], capacityOf(size)), min(l.allocated[1], capacityOf(size))}
	}
	if err := l.file.Truncate(size); err != nil {
		return err
	}
	l.size = size
	return nil
}

// expect lengthens the file ahead of need, so that writers do not have to wait for a sync of its size.
func (l *Log) expect(bytes int64) {
	l.expected = bytes
	if sizeFor(bytes) > l.size {
		_ = l.resize(sizeFor(bytes)) // Reserve tries again
	}
}

// fitsSyncedSize reports whether the record in memory, that many more bytes and the next header do.
func (l *Log) fitsSyncedSize(bytes int) bool {
	return sizeFor(l.next.plus(len(l.record)+bytes+headerBytes).Offset) <= l.syncedSize
}

// awaitSize syncs until fitsSyncedSize holds, or the size is all there is.
func (l *Log) awaitSize(bytes int) {
	for l.err == nil && !l.fitsSyncedSize(bytes) && l.syncedSize < l.size {
		l.syncFile()
	}
}

// Release says that the checkpoint with a mark is durable, so that what comes before it is not needed.
func (l *Log) Release(m Mark) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.oldest = m.Generation
	needed := sizeFor(max(l.expected, l.next.plus(len(l.record)+spareBytes).Offset))
	if l.err == nil && l.oldest == l.next.Generation && l.size > needed+needed/2 {
		_ = l.resize(needed) // a failure loses only the space
	}
}
