package node

import "unsafe"

// These are the edits of nodes whose keys have a fixed width: words, compared keys and heads.

// shiftBlockBytes is how much shiftUp and shiftDown move at once, and so how much they may
// overwrite beyond their bytes. They move keys and payloads in one pass: a call of memmove
// for each would branch on its length, which is random.
const shiftBlockBytes = 32

// FixedPayload is Payload in a node that is not slotted.
func (l *Layout) FixedPayload(n Node, i int) *Payload {
	return (*Payload)(n.at(l.payloadsAt + i*l.shape.PayloadBytes))
}

// AppendWord adds a word after the count that a leaf has, and returns its payload.
// The leaf must have room. Unlike Insert, it is small enough to inline into a loop.
func (l *Layout) AppendWord(n Node, count int, word int64) *Payload {
	if l.shape.Kind == Word32 {
		*(*int32)(unsafe.Add(n.p, count*4)) = int32(word)
	} else {
		*(*int64)(unsafe.Add(n.p, count*8)) = word
	}
	(*trailer)(unsafe.Add(n.p, l.size-trailerBytes)).count = uint16(count + 1)
	return (*Payload)(unsafe.Add(n.p, l.payloadsAt+count*l.shape.PayloadBytes))
}

// shiftFixed moves the keys from slot from on, with their payloads, to slot to.
func (l *Layout) shiftFixed(n Node, from, to int) {
	t := l.trailer(n)
	moved := int(t.count) - from
	t.count = uint16(to + moved)
	if moved > 0 && from != to {
		l.moveKeys(n.at(to*l.keyBytes), n.at(from*l.keyBytes), moved)
		l.movePayloads(l.FixedPayload(n, to+l.extraPayloads), l.FixedPayload(n, from+l.extraPayloads), moved)
	}
	if to < from {
		l.forget(n, to+moved, from-to)
	}
}

// Take makes the unused node n a leaf of the entries of another, from a slot on, which
// that one loses. Their layouts, which are not slotted, may differ in size.
func (l *Layout) Take(n Node, other *Layout, source Node, from int) {
	l.Empty(n)
	t, count := l.trailer(n), other.Len(source)-from
	t.count = uint16(count)
	l.moveKeys(n.at(0), source.at(from*l.keyBytes), count)
	l.movePayloads(l.FixedPayload(n, 0), other.FixedPayload(source, from), count)
	other.shiftFixed(source, from+count, from)
	if l.shape.Kind == Headed {
		t.prefixBytes = other.trailer(source).prefixBytes
		copy(n.bytes(l.size-trailerBytes-prefixRoom, prefixRoom), source.bytes(other.size-trailerBytes-prefixRoom, prefixRoom))
		l.reviewPrefix(n)
		other.reviewPrefix(source)
	}
}

// forget clears the pointers in count slots, so that what was removed can be collected.
func (l *Layout) forget(n Node, slot, count int) {
	if l.shape.Kind == Compared {
		l.shape.ComparedKeys.Clear(n.at(slot*l.keyBytes), count)
	}
	if l.shape.Payloads != nil {
		l.shape.Payloads.Clear((*byte)(l.FixedPayload(n, slot)), count)
	}
}

func (l *Layout) moveKeys(dst, src *byte, count int) {
	if l.shape.Kind == Compared {
		l.shape.ComparedKeys.Move(dst, src, count)
	} else {
		copy(view(unsafe.Pointer(dst), count*l.keyBytes), view(unsafe.Pointer(src), count*l.keyBytes))
	}
}

func (l *Layout) movePayloads(dst, src *Payload, count int) {
	if l.shape.Payloads != nil {
		l.shape.Payloads.Move((*byte)(dst), (*byte)(src), count)
	} else if length := count * l.shape.PayloadBytes; length > 0 {
		copy(view(unsafe.Pointer(dst), length), view(unsafe.Pointer(src), length))
	}
}
