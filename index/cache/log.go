package cache

import (
	"encoding/binary"
	"slices"

	"github.com/fpbtree/fpbtree/index"
)

// blockBytes leaves room in an OS page for what the map adds to a value.
const blockBytes = 4096 - 16

// A position counts the bytes that were appended to a log before it.
type position int64

// block returns the number of the block that holds p.
func (p position) block() int64 { return int64(p / blockBytes) }

// A recordLog is a queue of records, cut into blocks that are values of the
// disk tier's map:
//
//	       tail                                  head
//	        ↓                                     ↓
//	|  ...  record record re|cord record  record r|
//	|        block 7        |     unfinished      |
//
// The map can reuse a value's space only for one of the same size, until the
// whole group is free. Blocks have one size and are freed in the order of their
// writing, so what eviction frees can be used at once, for a record of any size.
type recordLog struct {
	blocks     *index.Map[string, []byte]
	tail, head position
	unfinished []byte // the block that head is in; it is not in the map yet
	oldest     []byte // a copy of the block that tail is in, or nil
}

func blockKey(number int64) string {
	return string(binary.BigEndian.AppendUint64([]byte(blockTag), uint64(number)))
}

func (l *recordLog) size() int64 { return int64(l.head - l.tail) }

// append adds r, with store setting each block that it finishes. store may pop
// records to make room. If it fails, nothing is added.
func (l *recordLog) append(r record, store func(key string, block []byte) bool) (at position, ok bool) {
	at = l.head
	block, rest := l.unfinished, r
	for number := at.block(); len(block)+len(rest) >= blockBytes; number++ {
		fits := blockBytes - len(block)
		if !store(blockKey(number), append(block, rest[:fits]...)) {
			l.blocks.Range(blockKey(at.block()), blockKey(number)).Clear()
			return 0, false
		}
		block, rest = nil, rest[fits:]
	}
	l.unfinished = append(l.unfinished[:len(block)], rest...)
	l.head += position(len(r))
	return at, true
}

// read returns the record of so many bytes at a position. It changes nothing.
func (l *recordLog) read(at position, size int64) (record, error) {
	b, err := l.bytes(at, size)
	if err != nil {
		return nil, err
	}
	return parseRecord(b)
}

func (l *recordLog) bytes(at position, size int64) (b []byte, err error) {
	end := at + position(size)
	if at < l.tail || end > l.head || size > recordHeaderBytes+maxKeyBytes+maxValueBytes {
		return nil, errBadRecord
	}
	b = slices.Grow(b, int(size))
	for at < end {
		block, err := l.block(at.block())
		if err != nil {
			return nil, err
		}
		piece := block[at%blockBytes:]
		piece = piece[:min(len(piece), int(end-at))]
		b, at = append(b, piece...), at+position(len(piece))
	}
	return b, nil
}

func (l *recordLog) block(number int64) ([]byte, error) {
	switch {
	case number == l.head.block():
		return l.unfinished, nil
	case number == l.tail.block() && l.oldest != nil:
		return l.oldest, nil
	}
	block, _, err := l.blocks.TryGet(blockKey(number))
	if err == nil && len(block) != blockBytes {
		err = errBadRecord
	}
	return block, err
}

// first returns the record at the tail. It panics with an *index.Error on a fault.
func (l *recordLog) first() record {
	if l.tail.block() != l.head.block() {
		l.oldest = sound(l.block(l.tail.block()))
	}
	header := record(sound(l.bytes(l.tail, recordHeaderBytes)))
	return sound(l.read(l.tail, header.size()))
}

// pop removes the first record, r, and frees the blocks that it leaves behind.
func (l *recordLog) pop(r record) {
	from := l.tail.block()
	l.tail += position(len(r))
	if l.tail.block() != from {
		l.oldest = nil
		l.blocks.Range(blockKey(from), blockKey(l.tail.block())).Clear()
	}
}
