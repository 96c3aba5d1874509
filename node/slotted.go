package node

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"
)

const (
	headKeyBytes = headBytes - 1 // key bytes in a head
	hasTail      = headBytes     // a head's length byte when more bytes follow
)

// slotted locates the parts of a slotted node. It has no more than four fields,
// so that the compiler keeps it in registers.
type slotted struct {
	Node
	endsAt    int
	prefixAt  int // tails lie below it
	prefixLen int
}

func (l *Layout) slotted(n Node) slotted {
	t := l.trailer(n)
	count := int(t.count)
	return slotted{
		Node:      n,
		endsAt:    count*headBytes + (count+l.lead)*l.shape.PayloadBytes,
		prefixAt:  l.size - trailerBytes - int(t.prefixBytes),
		prefixLen: int(t.prefixBytes),
	}
}

func (s slotted) prefix() []byte { return s.bytes(s.prefixAt, s.prefixLen) }

func (s slotted) head(slot int) int64 { return *(*int64)(unsafe.Add(s.p, slot*headBytes)) }

func (s slotted) endCell(slot int) *[endBytes]byte {
	return (*[endBytes]byte)(unsafe.Add(s.p, s.endsAt+slot*endBytes))
}

func (s slotted) end(slot int) int { return int(binary.LittleEndian.Uint16(s.endCell(slot)[:])) }

func (s slotted) setEnd(slot, end int) {
	binary.LittleEndian.PutUint16(s.endCell(slot)[:], uint16(end))
}

// start returns the length of the tails before slot.
func (s slotted) start(slot int) int {
	if slot == 0 {
		return 0
	}
	return s.end(slot - 1)
}

func (s slotted) tail(slot int) []byte {
	start, end := s.start(slot), s.end(slot)
	if start > end || end > s.prefixAt {
		panic(ErrMalformed)
	}
	return s.bytes(s.prefixAt-end, end-start)
}

func (s slotted) appendKey(dst []byte, slot int) []byte {
	head := s.head(slot)
	dst = append(dst, s.prefix()...)
	length := len(dst) + headLen(head)
	dst = binary.BigEndian.AppendUint64(dst, uint64(head)^1<<63)[:length]
	return append(dst, s.tail(slot)...)
}

// put stores a key, less the prefix, in a slot that has been opened for it.
func (s slotted) put(slot int, rest []byte) {
	*(*int64)(unsafe.Add(s.p, slot*headBytes)) = headOf(rest)
	tail := rest[min(len(rest), headKeyBytes):]
	end := s.start(slot) + len(tail)
	s.setEnd(slot, end)
	copy(s.bytes(s.prefixAt-end, len(tail)), tail)
}

// headOf returns the head of a key from which the prefix has been cut.
func headOf(rest []byte) int64 {
	if len(rest) >= headBytes {
		return int64(binary.BigEndian.Uint64(rest)&^0xFF ^ hasTail ^ 1<<63)
	}
	head := uint64(len(rest))
	for i, b := range rest {
		head |= uint64(b) << ((56 - 8*i) & 63)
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

// Compare orders a and b as bytes.Compare does, and also returns the number of
// leading bytes that they share. The first skip are known to be among those.
func Compare(a, b []byte, skip int) (order, shared int) {
	n := min(len(a), len(b))
	if n < 8 {
		for i := skip; i < n; i++ {
			if a[i] != b[i] {
				return int(a[i]) - int(b[i]), i
			}
		}
		return len(a) - len(b), n
	}
	pa, pb := unsafe.Pointer(&a[0]), unsafe.Pointer(&b[0])
	for i := skip; ; i += 8 {
		i = min(i, n-8) // the last word overlaps bytes that are equal
		if diff := load64(pa, i) ^ load64(pb, i); diff != 0 {
			i += bits.TrailingZeros64(diff) / 8
			return int(a[i]) - int(b[i]), i
		}
		if i == n-8 {
			return len(a) - len(b), n
		}
	}
}

func load64(p unsafe.Pointer, offset int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p, offset))[:])
}

// AppendKeys appends the slotted keys [from, to), as they are stored, to keys,
// and the length of keys after each to ends.
func (l *Layout) AppendKeys(keys []byte, ends []int, n Node, from, to int) ([]byte, []int) {
	// Short parts are copied as a whole block, which is quicker than a call.
	type block = [32]byte
	const blockBytes = len(block{})
	if from == to {
		return keys, ends
	}
	s := l.slotted(n)
	start, last := s.start(from), s.end(to-1)
	if start > last || last > s.prefixAt {
		panic(ErrMalformed)
	}
	at := len(keys)
	keys = slices.Grow(keys, (to-from)*(s.prefixLen+headKeyBytes)+last-start+blockBytes)
	keys = keys[:cap(keys)]
	var prefix block
	copy(prefix[:], s.prefix())
	for slot := from; slot < to; slot++ {
		head, end := s.head(slot), s.end(slot)
		if end < start || end > last {
			panic(ErrMalformed)
		}
		if s.prefixLen <= blockBytes {
			*(*block)(keys[at:]) = prefix
		} else {
			copy(keys[at:], s.prefix())
		}
		at += s.prefixLen
		binary.BigEndian.PutUint64(keys[at:], uint64(head)^1<<63)
		at += headLen(head)
		if tailAt := s.prefixAt - end; end-start <= blockBytes && tailAt+blockBytes <= l.size {
			tail := *(*block)(unsafe.Add(n.p, tailAt))
			*(*block)(keys[at:]) = tail
		} else {
			copy(keys[at:], n.bytes(tailAt, end-start))
		}
		at += end - start
		ends, start = append(ends, at), end
	}
	return keys[:at], ends
}
