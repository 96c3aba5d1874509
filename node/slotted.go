package node

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

const (
	headKeyBytes = headBytes - 1 // key bytes in a head
	moreFollow   = headBytes     // a head's length byte when more bytes follow
	tagMixer     = 0x9E3779B97F4A7C15
)

// slotted locates the parts of a slotted node. It has no more than four fields,
// so that the compiler keeps it in registers.
type slotted struct {
	Node
	slotsAt   int
	top       int // where the trailer starts; the prefix and the tails lie below it
	prefixLen int
}

func (l *Layout) slotted(n Node) slotted {
	t := l.trailer(n)
	count := int(t.count)
	return slotted{
		Node:      n,
		slotsAt:   count*headBytes + (count+l.extraPayloads)*l.shape.PayloadBytes,
		top:       l.size - trailerBytes,
		prefixLen: int(t.prefixBytes),
	}
}

// slotEntry is two 16-bit numbers: how far below the top a key's bytes end, and its tag.
type slotEntry [4]byte

func newSlotEntry(depth, tag uint16) (e slotEntry) {
	binary.LittleEndian.PutUint32(e[:], uint32(depth)|uint32(tag)<<16)
	return e
}

func (e *slotEntry) depth() int  { return int(binary.LittleEndian.Uint16(e[:2])) }
func (e *slotEntry) tag() uint16 { return binary.LittleEndian.Uint16(e[2:]) }

// tagOf returns a key's length, with a hash of its middle and last bytes in the
// bits that the length leaves. It picks a key out from those with equal heads.
func (l *Layout) tagOf(key []byte) uint16 {
	last := len(key) - 8
	if last < 0 {
		return uint16(len(key))
	}
	p := unsafe.Pointer(unsafe.SliceData(key))
	hash := (read64(p, last>>1)*tagMixer + read64(p, last)) * tagMixer
	return uint16(hash>>48)&^l.lengthMask | uint16(len(key))
}

func (l *Layout) keyLen(e *slotEntry) int { return int(e.tag() & l.lengthMask) }

func (s slotted) slot(slot int) *slotEntry {
	return (*slotEntry)(unsafe.Add(s.p, s.slotsAt+slot*slotBytes))
}

func (s slotted) prefix() []byte { return s.bytes(s.top-s.prefixLen, s.prefixLen) }

func (s slotted) hasPrefix(key []byte) bool {
	return s.prefixLen == 0 || len(key) >= s.prefixLen && string(key[:s.prefixLen]) == string(s.prefix())
}

func (l *Layout) tail(s slotted, slot int) []byte {
	e := s.slot(slot)
	length := tailLen(l.keyLen(e), s.prefixLen)
	return s.bytes(s.top-e.depth()-length, length)
}

// headWithTail returns a key's head if the key has a tail. Unlike headOf, it is
// small enough to inline.
func headWithTail(key []byte, prefixLen int) (head int64, hasTail bool) {
	if len(key) < prefixLen+headBytes {
		return 0, false
	}
	return int64(bits.ReverseBytes64(read64(unsafe.Pointer(unsafe.SliceData(key)), prefixLen))&^0xFF ^ moreFollow ^ 1<<63), true
}

// headOf returns the head of a key that has a prefix of that length.
func headOf(key []byte, prefixLen int) int64 {
	var head uint64
	switch rest := max(len(key)-prefixLen, 0); {
	case rest >= headBytes:
		long, _ := headWithTail(key, prefixLen)
		return long
	case len(key) >= 8: // overlapping loads spare a loop of unpredictable length
		head = binary.BigEndian.Uint64(key[len(key)-8:])<<(64-8*uint(rest)) | uint64(rest)
	case rest >= 4:
		first, last := binary.BigEndian.Uint32(key[prefixLen:]), binary.BigEndian.Uint32(key[len(key)-4:])
		head = uint64(first)<<32 | uint64(last)<<((64-8*rest)&63) | uint64(rest)
	case rest > 0:
		b := key[prefixLen:]
		head = uint64(b[0])<<56 | uint64(b[rest/2])<<((56-8*(rest/2))&63) | uint64(b[rest-1])<<((64-8*rest)&63) | uint64(rest)
	}
	return int64(head ^ 1<<63)
}

// headLen returns the number of key bytes in a head.
func headLen(head int64) int { return min(int(uint8(head)), headKeyBytes) }

// headsShare returns the number of leading key bytes that two heads share.
func headsShare(a, b int64) int {
	return min(bits.LeadingZeros64(uint64(a^b))/8, headLen(a), headLen(b))
}

func tailLen(keyLen, prefixLen int) int { return max(0, keyLen-prefixLen-headKeyBytes) }

// AppendKey appends a slotted key, as it is stored, to dst.
func (l *Layout) AppendKey(dst []byte, n Node, slot int) []byte {
	s := l.slotted(n)
	var head [headBytes]byte
	binary.BigEndian.PutUint64(head[:], uint64(s.head(slot))^1<<63)
	dst = append(dst, s.prefix()...)
	dst = append(dst, head[:headLen(s.head(slot))]...)
	return append(dst, l.tail(s, slot)...)
}

// block is the unit in which AppendKeys copies, since a copy of fixed size needs no
// call. A block that starts in a prefix or a tail cannot end beyond the trailer.
type block = [trailerBytes]byte

// AppendKeys appends the slotted keys [from, to), as they are stored, to keys,
// and the length of keys after each to ends.
func (l *Layout) AppendKeys(keys []byte, ends []int, n Node, from, to int) ([]byte, []int) {
	const blockBytes = len(block{})
	s, at, first := l.slotted(n), len(keys), len(ends)
	ends = slices.Grow(ends, to-from)[:first+to-from]
	added, end, tailAt := ends[first:], at, s.prefixLen+headKeyBytes
	for i := range added {
		end += l.keyLen(s.slot(from + i))
		added[i] = end
	}
	keys = slices.Grow(keys, end-at+headBytes+2*blockBytes)
	out, top := unsafe.Pointer(unsafe.SliceData(keys)), unsafe.Add(s.p, s.top)
	for i, end := range added {
		key := unsafe.Add(out, at)
		for j := 0; j < s.prefixLen; j += blockBytes {
			*(*block)(unsafe.Add(key, j)) = *(*block)(unsafe.Add(top, j-s.prefixLen))
		}
		binary.BigEndian.PutUint64((*[headBytes]byte)(unsafe.Add(key, s.prefixLen))[:], uint64(s.head(from+i))^1<<63)
		// Two blocks serve most tails, with no branch on the length.
		length := max(end-at-tailAt, 0)
		dst, src, lastBlock := unsafe.Add(key, tailAt), unsafe.Add(top, -s.slot(from+i).depth()-length), max(length-blockBytes, 0)
		*(*block)(dst) = *(*block)(src)
		for j := blockBytes; j < lastBlock; j += blockBytes {
			*(*block)(unsafe.Add(dst, j)) = *(*block)(unsafe.Add(src, j))
		}
		*(*block)(unsafe.Add(dst, lastBlock)) = *(*block)(unsafe.Add(src, lastBlock))
		at = end
	}
	return keys[:at], ends
}
