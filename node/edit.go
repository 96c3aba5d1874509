package node

import (
	"unsafe"
)

// Insert puts key, as it is to be stored, in a slot, and returns the address of
// the payload that follows it, for the caller to fill. It returns nil, and
// changes nothing, if the node's load would pass limit or the key lacks the
// node's prefix. A node of WholeKeys takes a key that lacks its prefix, but
// cannot use the room of removed keys.
func (l *Layout) Insert(n Node, slot int, key Key, limit int) *byte {
	if l.shape.Kind == Slotted {
		return l.insertSlotted(n, slot, key.Bytes, limit)
	}
	t, payload := l.trailer(n), l.fixedPayload(n, slot+l.extraPayloads)
	switch count := int(t.count); {
	case (count+1)*l.entryBytes > limit:
		return nil
	case count < l.shiftsBelow:
		t.count++
		shiftUp(n.at(slot*l.keyBytes), payload, (count-slot)*l.keyBytes, l.keyBytes)
	case l.shape.Kind == Held:
		t.count++
		at, width := l.payloadsAt+(slot+l.extraPayloads)*l.shape.PayloadBytes, l.shape.PayloadBytes
		n.move(at+width, at, (count-slot)*width)
		l.shape.HeldKeys.Prepend(n.at(slot*l.keyBytes), count-slot, &key.Bytes[0])
		return payload
	default:
		l.shiftFixed(n, slot, slot+1)
	}
	if l.shape.Kind == Word64 {
		*(*int64)(unsafe.Add(n.p, slot*8)) = key.Word
	} else {
		*(*int32)(unsafe.Add(n.p, slot*4)) = int32(key.Word)
	}
	return payload
}

// Remove takes out count keys from slot on, each with the payload that follows it.
func (l *Layout) Remove(n Node, slot, count int) {
	switch t := l.trailer(n); {
	case count == 1 && int(t.count) < l.shiftsBelow:
		t.count--
		shiftDown(n.at(slot*l.keyBytes), l.fixedPayload(n, slot+l.extraPayloads), (int(t.count)-slot)*l.keyBytes, l.keyBytes)
	case l.shape.Kind == Slotted:
		l.removeSlotted(n, slot, count)
	default:
		l.shiftFixed(n, slot+count, slot)
	}
}

// Splice replaces count keys from slot on, and the payloads around them, with
// the run. It reports false, and changes nothing, if the result would not fit.
// It may overwrite scratch.
func (l *Layout) Splice(n Node, slot, count int, r, scratch *Run) bool {
	if l.shape.Kind == Slotted {
		return l.spliceSlotted(n, slot, count, r, scratch)
	}
	if l.Len(n)-count+r.Len() > l.capacity {
		return false
	}
	l.shiftFixed(n, slot+count, slot+r.Len())
	l.fill(n, slot, r, 0, r.Len())
	return true
}

// Empty makes n an empty node.
func (l *Layout) Empty(n Node) {
	if l.shape.Kind == Held {
		l.shape.HeldKeys.Clear(n.at(0), l.capacity)
	}
	*l.trailer(n) = trailer{}
}

// Write overwrites n with the run's entries [from, to), which must fit.
func (l *Layout) Write(n Node, r *Run, from, to int) {
	l.Empty(n)
	t := l.trailer(n)
	t.count = uint16(to - from)
	if l.shape.Kind == Slotted && from < to {
		prefix := r.bytes(from)[:r.sharedLen(from, to)]
		if l.shape.WholeKeys {
			prefix = prefix[:min(len(prefix), l.room-r.Load(from, to))]
		}
		t.prefixBytes, t.usedBytes = uint16(len(prefix)), uint16(len(prefix))
		copy(l.slotted(n).prefix(), prefix)
	}
	l.fill(n, 0, r, from, to)
}

// fill stores the run's keys [from, to) and their payloads in open slots.
func (l *Layout) fill(n Node, slot int, r *Run, from, to int) {
	width := l.shape.PayloadBytes
	payloads := r.payloads[from*width : (to+l.extraPayloads)*width]
	copy(unsafe.Slice(l.Payload(n, slot), len(payloads)), payloads)
	switch {
	case from == to:
	case l.shape.Kind == Slotted:
		s := l.slotted(n)
		for i := from; i < to; i++ {
			l.put(s, slot+i-from, r.bytes(i))
		}
	default:
		l.moveKeys(n.at(slot*l.keyBytes), &r.keys[from*l.keyBytes], to-from)
	}
}
