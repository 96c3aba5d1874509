package wal

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/fpbtree/fpbtree/index/internal/vfs"
	"github.com/fpbtree/fpbtree/simd"
)

const (
	// fullRecordBytes is where the calls that wait in memory are written, with or without a sync.
	fullRecordBytes = 256 << 10
	// A sync waits for a crowd of at least leastCrowd writers, unless none comes for longestLull.
	leastCrowd, longestLull = 4, 60 * time.Microsecond
	// mostLullYields ends a lull where the clock stands still, as in a synctest bubble.
	mostLullYields = 4000
)

var errClosed = errors.New("the log is closed")

// Ticket counts what has been appended to a log, so that a caller can wait for its own.
type Ticket uint64

// Log is a log that is being written. Reserve, Append, Mark and Release are for one
// goroutine at a time, and the other methods for any number.
type Log struct {
	file    vfs.File
	session Session
	// Interval, unless it is 0, is how long after an Append the log syncs by itself.
	Interval time.Duration

	mu   sync.Mutex
	turn sync.Cond // signals the end of a sync
	space
	// next is where the next record goes, and last is the header of the one before.
	next Position
	last header
	// record is room for a header, and then the calls that have not been written.
	record                    []byte
	appended, written, synced Ticket
	syncedSequence            uint64
	// unproven means that no record yet says that the last one with a body is synced.
	unproven bool
	syncing  bool
	// waiting is how many goroutines are in Sync, and crowd how many were as the last sync ended.
	waiting, crowd int
	timer          *time.Timer // set while a sync by Interval is to come
	// err is why the log takes no more. It never goes away: a sync that is tried again proves nothing.
	err error
}

func newLog(file vfs.File, s Session) *Log {
	l := &Log{file: file, session: s, record: make([]byte, headerBytes)}
	l.turn.L = &l.mu
	return l
}

// Create starts a log in an empty file, durably, and returns the mark at its start.
// expected is as for Mark.
func Create(file vfs.File, s Session, expected int64) (*Log, Mark, error) {
	l := newLog(file, s)
	l.expect(expected)
	if _, err := file.WriteAt(fileHeader(s), 0); err != nil {
		return nil, Mark{}, noRoom(err)
	}
	for generation := range uint64(2) { // so that a checkpoint can always make room
		if err := l.allocate(Position{Generation: generation}, spareBytes); err != nil {
			return nil, Mark{}, err
		}
	}
	l.appended++
	l.writeRecord()
	return l, Mark{Checksum: l.last.checksum}, l.SyncAll()
}

// Append adds one call, for which Reserve has made room. It is replayed whole or not at all.
func (l *Log) Append(call []byte) Ticket {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(call) == 0 {
		return l.appended
	}
	l.record = append(l.record, call...)
	l.appended++
	if len(l.record) >= fullRecordBytes {
		l.writeCalls()
	}
	if l.Interval > 0 && l.timer == nil {
		l.timer = time.AfterFunc(l.Interval, l.syncByInterval)
	}
	return l.appended
}

func (l *Log) syncSoon() {
	if l.timer != nil {
		l.timer.Stop()
	}
	l.timer = time.AfterFunc(0, l.syncByInterval)
}

func (l *Log) syncByInterval() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.timer = nil
	_ = l.syncTo(l.appended) // later writes report it
	if l.err == nil && l.syncedSize < l.size {
		l.syncFile()
	}
}

// Mark notes the place of a checkpoint that has all the calls so far. expected is how
// many bytes are likely to follow before the next one.
func (l *Log) Mark(expected int64) (Mark, Ticket, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writeCalls()
	l.expect(expected)
	if start := (Position{Generation: l.next.Generation + 1}); l.oldest == l.next.Generation && l.allocate(start, spareBytes) == nil {
		l.next = start
	} else if err := l.allocate(l.next, 2*headerBytes); err != nil {
		return Mark{}, 0, err
	}
	l.awaitSize(headerBytes)
	at := l.next
	l.appended++
	l.writeRecord()
	return Mark{at, l.last.checksum}, l.appended, l.err
}

// Sync returns once all up to a ticket is durable. Callers that wait together share one sync.
func (l *Log) Sync(t Ticket) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting++
	defer func() { l.waiting-- }()
	for l.syncing && l.synced < t {
		l.turn.Wait()
	}
	if l.synced < t && l.crowd >= leastCrowd {
		l.gather()
	}
	return l.syncTo(t)
}

// gather holds the next sync back while the writers whom the last one woke are returning with
// more. They would otherwise form two groups, each of which waits out the other's sync.
func (l *Log) gather() {
	l.syncing = true
	seen, since := l.appended, time.Now()
	for yields := 0; l.appended-l.synced < Ticket(l.crowd) && time.Since(since) < longestLull && yields < mostLullYields; yields++ {
		l.mu.Unlock()
		runtime.Gosched()
		l.mu.Lock()
		if l.appended != seen {
			seen, since, yields = l.appended, time.Now(), 0
		}
	}
	l.syncing = false
	l.writeCalls()
	if l.err != nil { // no sync follows to wake the others
		l.turn.Broadcast()
	}
}

// SyncAll is Sync of all that has been appended.
func (l *Log) SyncAll() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(l.syncTo(l.appended), l.err)
}

func (l *Log) syncTo(t Ticket) error {
	for l.synced < t {
		switch {
		case l.err != nil:
			return l.err
		case l.syncing:
			l.turn.Wait()
		case l.written < t:
			l.writeCalls()
		default:
			l.syncFile()
		}
	}
	return nil
}

// syncFile lets go of the lock while it syncs, or waits for a sync that is under way.
func (l *Log) syncFile() {
	if l.syncing {
		l.turn.Wait()
		return
	}
	written, sequence, size, cuts := l.written, l.last.sequence, l.size, l.cuts
	l.syncing = true
	l.mu.Unlock()
	err := l.file.Sync()
	l.mu.Lock()
	l.syncing, l.crowd = false, l.waiting
	l.turn.Broadcast()
	if err != nil {
		l.fail(fmt.Errorf("syncing the log: %w", err))
		return
	}
	l.synced, l.syncedSequence = written, sequence
	if l.cuts == cuts {
		l.syncedSize = size
	}
	// Unless a later record says that one was synced, damage to it looks like a torn tail.
	if l.unproven && l.written == l.appended && l.last.sequence == sequence && l.hasRoom(l.next, 4*headerBytes) && l.fitsSyncedSize(headerBytes) {
		l.writeRecord()
	}
}

// writeCalls writes the calls that wait in memory, as one record.
func (l *Log) writeCalls() {
	l.awaitSize(0)
	if len(l.record) > headerBytes {
		l.writeRecord()
	}
}

func (l *Log) writeRecord() {
	body := l.record[headerBytes:]
	h := header{
		tag: tagOf(l.session, l.next), sequence: l.last.sequence + 1, synced: l.syncedSequence,
		length: uint32(len(body)), previous: l.last.checksum, body: simd.Checksum(0, body),
	}
	if len(body) == 0 {
		h.body = rand.Uint32()
	}
	h.put(l.record, l.next)
	if l.err == nil {
		if err := l.writeAt(l.record, l.next); err != nil {
			l.fail(fmt.Errorf("writing the log: %w", err))
		}
	}
	l.unproven = len(body) > 0 || l.unproven && l.syncedSequence < l.last.sequence
	l.next, l.last, l.written = l.next.plus(len(l.record)), h, l.appended
	l.record = l.record[:headerBytes]
	if cap(l.record) > 4*fullRecordBytes {
		l.record = make([]byte, headerBytes)
	}
}

func (l *Log) writeAt(bytes []byte, at Position) error {
	for len(bytes) > 0 {
		n := min(len(bytes), at.leftInBlock())
		if _, err := l.file.WriteAt(bytes[:n], at.inFile()); err != nil {
			return err
		}
		bytes, at = bytes[n:], at.plus(n)
	}
	return nil
}

// Fail makes the log take no more, after a failure that leaves in doubt what is on the disk.
func (l *Log) Fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fail(err)
}

func (l *Log) fail(err error) {
	if l.err == nil {
		l.err = fmt.Errorf("%w; the map takes no writes until it is opened again", err)
	}
}

// Err returns why the log takes no more, or nil.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Close closes the file, and syncs nothing.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, errClosed)
	for l.syncing {
		l.turn.Wait()
	}
	if l.timer != nil {
		l.timer.Stop()
	}
	return l.file.Close()
}
