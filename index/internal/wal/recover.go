package wal

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fpbtree/fpbtree/index/internal/vfs"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/simd"
)

// Recovery reads a log that was not closed. Its methods call fault.Fail.
type Recovery struct {
	file    vfs.File
	size    int64
	session Session
	from    Mark
	// block is the part of the file that was read last, and starts at blockAt.
	block   []byte
	blockAt int64
}

// link is a record that has passed its checksums.
type link struct {
	at Position
	header
}

func (l link) end() Position { return l.at.plus(headerBytes + int(l.length)) }

func newRecovery(file vfs.File) *Recovery {
	size, err := file.Size()
	if err != nil {
		fault.Fail(err)
	}
	return &Recovery{file: file, size: size, blockAt: -1}
}

func (r *Recovery) readFile(p []byte, offset int64) []byte {
	n, err := r.file.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		fault.Fail(fmt.Errorf("%w: reading the log: %w", fault.ErrCorrupt, err))
	}
	return p[:n]
}

// IsSpent reports whether a file is a log that holds nothing: that of a session which
// has been closed, or one that never got as far as a call.
func IsSpent(file vfs.File, closed Session) bool {
	start := make([]byte, sizeFor(1))
	newRecovery(file).readFile(start, 0)
	if bytes.HasPrefix(start, fileHeader(closed)) {
		return true
	}
	for i, b := range start[:fileHeaderBytes] { // which a crash may have torn
		if isSession := i >= len(magic) && i < len(fileHeader(closed)); b != 0 && !isSession && (i >= len(magic) || b != magic[i]) {
			return false
		}
	}
	return !slices.ContainsFunc([]Position{{}, {Offset: headerBytes}, {Generation: 1}}, func(at Position) bool {
		h, sound := parseHeader(start[at.inFile():], at)
		return sound && h.sequence > 1
	})
}

// Verify fails unless a file is that session's log, and is sound from a mark on, but for a torn tail.
func Verify(file vfs.File, s Session, from Mark) *Recovery {
	r := newRecovery(file)
	r.session, r.from = s, from
	if want := fileHeader(s); !bytes.Equal(r.readFile(make([]byte, len(want)), 0), want) {
		fault.Corrupt("the log belongs to another file, or to another opening of this one, or its header is damaged")
	}
	r.refuseDamage(r.follow(func(link, []byte) {}))
	return r
}

// read appends n bytes of a generation to dst.
func (r *Recovery) read(dst []byte, at Position, n int64) []byte {
	if at.Offset < 0 || n > capacityOf(r.size)-at.Offset {
		fault.Corrupt("the log has been cut short, to %d bytes", r.size)
	}
	for n > 0 {
		within := at.Offset % blockBytes
		if start := at.inFile() - within; start != r.blockAt {
			r.block, r.blockAt = r.readFile(slices.Grow(r.block[:0], blockBytes)[:blockBytes], start), start
		}
		if len(r.block) < blockBytes {
			fault.Corrupt("the log was cut short while it was being read")
		}
		piece := r.block[within:min(within+n, blockBytes)]
		dst, at, n = append(dst, piece...), at.plus(len(piece)), n-int64(len(piece))
	}
	return dst
}

func (r *Recovery) headerAt(at Position) (l link, sound bool) {
	var room [headerBytes]byte
	h, sound := parseHeader(r.read(room[:0], at, headerBytes), at)
	return link{at, h}, sound
}

// follow calls visit with each record of the chain from the mark on, and returns the last.
func (r *Recovery) follow(visit func(l link, body []byte)) (last link) {
	last, sound := r.headerAt(r.from.Position)
	if !sound || last.checksum != r.from.Checksum || last.length != 0 {
		fault.Corrupt("the log lacks the file's last checkpoint: one of the two is damaged, or an older copy")
	}
	var body []byte
	continues := func(at Position) bool {
		next, sound := r.headerAt(at)
		if !sound || next.tag != tagOf(r.session, at) || next.sequence != last.sequence+1 || next.previous != last.checksum {
			return false
		}
		body = r.read(body[:0], at.plus(headerBytes), int64(next.length))
		if next.length > 0 && simd.Checksum(0, body) != next.body {
			return false
		}
		last = next
		return true
	}
	for more := true; more; more = continues(last.end()) || continues(Position{Generation: last.at.Generation + 1}) {
		visit(last, body)
	}
	return last
}

// refuseDamage fails if any record beyond the chain's end says that more than the chain was synced.
func (r *Recovery) refuseDamage(last link) {
	refuse := func(at Position) {
		if l, sound := r.headerAt(at); sound && l.synced > last.sequence {
			fault.Corrupt("the log is damaged near byte %d, in a part that had been synced", last.end().inFile())
		}
	}
	var window []byte
	for _, at := range [...]Position{last.end(), {Generation: last.at.Generation + 1}} {
		refuse(Position{Generation: at.Generation}) // which may be of a far later generation
		tag := binary.LittleEndian.AppendUint64(nil, tagOf(r.session, at))
		for ; capacityOf(r.size)-at.Offset >= headerBytes; at = at.plus(at.leftInBlock()) {
			window = r.read(window[:0], at, min(int64(at.leftInBlock()+headerBytes-1), capacityOf(r.size)-at.Offset))
			for from := 0; ; from++ {
				i := bytes.Index(window[from:], tag)
				if i < 0 || from+i+headerBytes > len(window) {
					break
				}
				from += i
				refuse(at.plus(from))
			}
		}
	}
}

// Replay calls apply with all the calls, a few at a time, and returns the log, ready for more.
// expected is as for Mark.
func (r *Recovery) Replay(apply func(calls []byte), expected int64) *Log {
	var (
		calls    []byte
		unsynced []link
	)
	last := r.follow(func(l link, body []byte) {
		for len(unsynced) > 0 && unsynced[0].sequence <= l.synced {
			unsynced = unsynced[1:]
		}
		unsynced, calls = append(unsynced, l), append(calls, body...)
		if len(calls) >= fullRecordBytes {
			apply(calls)
			calls = calls[:0]
		}
	})
	apply(calls)

	l := newLog(r.file, r.session)
	l.size, l.oldest, l.next, l.last, l.unproven = r.size, r.from.Generation, last.end(), last.header, true
	l.allocated[l.next.Generation%2] = wholeBlocks(l.next.Offset + headerBytes)
	l.expect(expected)
	// After a failed sync, the page cache shows as clean what never reached the disk.
	for _, record := range unsynced {
		calls = r.read(calls[:0], record.at, headerBytes+int64(record.length))
		if err := l.writeAt(calls, record.at); err != nil {
			fault.Fail(fmt.Errorf("writing the log: %w", err))
		}
	}
	_ = l.allocate(l.next, 6*headerBytes) // a full disk must not keep the map from being read
	// The sync ends in a record with a random checksum, which no leftover of the torn tail continues.
	l.appended, l.written = 1, 1
	if err := l.SyncAll(); err != nil {
		fault.Fail(err)
	}
	return l
}
