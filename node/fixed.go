package node

import "unsafe"

// These are the edits of nodes whose keys have a fixed width: words and held keys.

// shiftBlockBytes is how much shiftUp and shiftDown move at once, and so how much they may
// overwrite beyond their bytes. They move keys and payloads in one pass: a call of memmove
// for each would branch on its length, which is random.
const shiftBlockBytes = 32

func (l *Layout) fixedPayload(n Node, i int) *byte {
	return n.at(l.payloadsAt + i*l.shape.PayloadBytes)
}

// AppendWord adds a word after the count that a leaf has, and returns its payload.
// The leaf must have room. Unlike Insert, it is small enough to inline into a loop.
func (l *Layout) AppendWord(n Node, count int, word int64) *byte {
	if l.shape.Kind == Word32 {
		*(*int32)(unsafe.Add(n.p, count*4)) = int32(word)
	} else {
		*(*int64)(unsafe.Add(n.p, count*8)) = word
	}
	(*trailer)(unsafe.Add(n.p, l.size-trailerBytes)).count = uint16(count + 1)
	return (*byte)(unsafe.Add(n.p, l.payloadsAt+count*l.shape.PayloadBytes))
}

// shiftFixed moves the keys from slot from on, with their payloads, to slot to.
func (l *Layout) shiftFixed(n Node, from, to int) {
	t := l.trailer(n)
	moved, width := int(t.count)-from, l.shape.PayloadBytes
	t.count = uint16(to + moved)
	if moved > 0 && from != to {
		l.moveKeys(n.at(to*l.keyBytes), n.at(from*l.keyBytes), moved)
		n.move(l.payloadsAt+(to+l.extraPayloads)*width, l.payloadsAt+(from+l.extraPayloads)*width, moved*width)
	}
	if l.shape.Kind == Held && to < from { // a removed key must be collectable
		l.shape.HeldKeys.Clear(n.at((to+moved)*l.keyBytes), from-to)
	}
}

func (l *Layout) moveKeys(dst, src *byte, count int) {
	if l.shape.Kind == Held {
		l.shape.HeldKeys.Move(dst, src, count)
	} else {
		copy(unsafe.Slice(dst, count*l.keyBytes), unsafe.Slice(src, count*l.keyBytes))
	}
}
