package node

import (
	"encoding/binary"
	"hash/crc32"
	"unsafe"
)

// A node that is written to a file is sealed first. Its stamp tells it from a
// node that lay there before, and its checksum covers it alone, so a reader can
// trust one node without reading its whole group.

const stampMask = 1<<24 - 1

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Seal gives n a stamp, of which the low 24 bits count, and a checksum.
func (l *Layout) Seal(n Node, stamp uint32) {
	t := l.trailer(n)
	t.stamp = [3]byte{byte(stamp), byte(stamp >> 8), byte(stamp >> 16)}
	binary.LittleEndian.PutUint32(t.checksum[:], l.checksum(n))
}

// HasStamp reports whether n was sealed with that stamp.
func (l *Layout) HasStamp(n Node, stamp uint32) bool {
	stampAndTag := (*[4]byte)(unsafe.Pointer(&l.trailer(n).stamp))
	return (binary.LittleEndian.Uint32(stampAndTag[:])^stamp)&stampMask == 0
}

// Intact reports whether n's entries are as they were when it was sealed.
func (l *Layout) Intact(n Node) bool {
	return binary.LittleEndian.Uint32(l.trailer(n).checksum[:]) == l.checksum(n)
}

func (l *Layout) checksum(n Node) uint32 {
	return crc32.Checksum(n.bytes(0, l.size-trailerBytes+int(unsafe.Offsetof(trailer{}.checksum))), castagnoli)
}
