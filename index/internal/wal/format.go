// Package wal is the log of a map in a file: the writes that its last checkpoint lacks.
// docs/open-file-format.md has the format, which is a promise.
//
// The log is a chain of records. Each checkpoint marks its place in the chain with an
// empty record, and usually starts a new generation there. Two generations are needed
// at a time, so they take alternate blocks of one file, and each overwrites the one
// before last. A sync then seldom has to allocate space.
//
//	| header | even generation | odd | even | odd | …
package wal

import (
	"encoding/binary"

	"github.com/fpbtree/fpbtree/simd"
)

const (
	magic           = "\x89FPBL\r\n\x1a"
	fileHeaderBytes = 4 << 10
	blockBytes      = 64 << 10
	headerBytes     = 40 // of a record
)

// Session is a random number that names a log, and that the map's file repeats.
type Session uint64

// Position is a place in the log. The offset counts only its generation's blocks.
type Position struct {
	Generation uint64
	Offset     int64
}

// Mark is where a checkpoint lies in the log, with the checksum of the record there.
type Mark struct {
	Position
	Checksum uint32
}

// inFile returns where a position lies in the file.
func (p Position) inFile() int64 {
	return fileHeaderBytes + (p.Offset/blockBytes*2+int64(p.Generation%2))*blockBytes + p.Offset%blockBytes
}

func (p Position) plus(bytes int) Position { return Position{p.Generation, p.Offset + int64(bytes)} }

// leftInBlock returns how many bytes from p on lie together in the file.
func (p Position) leftInBlock() int { return int(blockBytes - p.Offset%blockBytes) }

func wholeBlocks(bytes int64) int64 { return (bytes + blockBytes - 1) / blockBytes * blockBytes }

// sizeFor returns the size of a file in which each generation can have that many bytes.
func sizeFor(bytes int64) int64 { return fileHeaderBytes + 2*wholeBlocks(bytes) }

// capacityOf is the inverse of sizeFor.
func capacityOf(size int64) int64 { return (size - fileHeaderBytes) / (2 * blockBytes) * blockBytes }

// header starts a record.
type header struct {
	// tag is the session plus the generation.
	tag uint64
	// sequence numbers the record. synced is that of the last one that was durable when this was written.
	sequence, synced uint64
	length           uint32
	// previous is the checksum of the record before, so that nothing left over can continue the chain.
	previous uint32
	// body is the checksum of the bytes that follow, or random if there are none.
	body uint32
	// checksum covers the rest of the header, and its offset.
	checksum uint32
}

func tagOf(s Session, at Position) uint64 { return uint64(s) + at.Generation }

// put stores the header of the record at a position, and sets its checksum.
func (h *header) put(b []byte, at Position) {
	le := binary.LittleEndian
	le.PutUint64(b, h.tag)
	le.PutUint64(b[8:], h.sequence)
	le.PutUint64(b[16:], h.synced)
	le.PutUint32(b[24:], h.length)
	le.PutUint32(b[28:], h.previous)
	le.PutUint32(b[32:], h.body)
	h.checksum = simd.Checksum(uint32(at.Offset), b[:36])
	le.PutUint32(b[36:], h.checksum)
}

func parseHeader(b []byte, at Position) (h header, sound bool) {
	le := binary.LittleEndian
	h = header{le.Uint64(b), le.Uint64(b[8:]), le.Uint64(b[16:]), le.Uint32(b[24:]), le.Uint32(b[28:]), le.Uint32(b[32:]), le.Uint32(b[36:])}
	return h, h.sequence != 0 && h.checksum == simd.Checksum(uint32(at.Offset), b[:36])
}

func fileHeader(s Session) []byte { return binary.LittleEndian.AppendUint64([]byte(magic), uint64(s)) }
