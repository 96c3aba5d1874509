package node

import (
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// Insert puts key, as it is to be stored, in a slot, and returns the address of
// the payload that follows it, for the caller to fill; in a headed leaf, with the
// key too. It returns nil, and changes nothing, if the node's load would pass limit
// or the key lacks the prefix of a slotted node.
func (l *Layout) Insert(n Node, slot int, key Key, limit int) *Payload {
	if l.shape.Kind == Slotted {
		return l.insertSlotted(n, slot, key.Bytes, key.Room(), limit)
	}
	t, payload := l.trailer(n), l.FixedPayload(n, slot+l.extraPayloads)
	count := int(t.count)
	if (count+1)*l.entryBytes > limit {
		return nil
	}
	if l.shape.Kind == Headed {
		key.Word = l.headFor(n, slot, key.Bytes)
	}
	t.count++
	t.streak.note(slot)
	switch moved := count - slot; {
	case moved == 0:
	case count < l.shiftsBelow:
		shiftUp(n.at(slot*l.keyBytes), payload, moved*l.keyBytes, l.keyBytes)
	default:
		l.moveKeys(n.at((slot+1)*l.keyBytes), n.at(slot*l.keyBytes), moved)
		l.movePayloads(mem.Add(payload, l.shape.PayloadBytes), payload, moved)
	}
	switch l.shape.Kind {
	case Word32:
		*(*int32)(unsafe.Add(n.p, slot*4)) = int32(key.Word)
	case Compared:
		l.shape.ComparedKeys.Copy(n.at(slot*l.keyBytes), &key.Bytes[0])
	default:
		*(*int64)(unsafe.Add(n.p, slot*8)) = key.Word
	}
	return payload
}

// Remove takes out count keys from slot on, each with the payload that follows it.
func (l *Layout) Remove(n Node, slot, count int) {
	switch t := l.trailer(n); {
	case count == 1 && int(t.count) < l.shiftsBelow:
		t.count--
		shiftDown(n.at(slot*l.keyBytes), l.FixedPayload(n, slot+l.extraPayloads), (int(t.count)-slot)*l.keyBytes, l.keyBytes)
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
	l.forget(n, 0, l.Len(n))
	*l.trailer(n) = trailer{}
}

// Write overwrites n with the run's entries [from, to), which must fit.
func (l *Layout) Write(n Node, r *Run, from, to int) {
	l.Empty(n)
	t := l.trailer(n)
	t.count = uint16(to - from)
	if l.shape.Kind == Slotted && from < to {
		prefix := r.bytes(from)[:r.sharedLen(from, to)]
		t.prefixBytes, t.usedBytes = uint16(len(prefix)), uint16(len(prefix))
		copy(l.slotted(n).prefix(), prefix)
	}
	l.fill(n, 0, r, from, to)
}

// fill stores the run's keys [from, to) and their payloads in open slots.
func (l *Layout) fill(n Node, slot int, r *Run, from, to int) {
	l.movePayloads(l.Payload(n, slot), (*Payload)(unsafe.SliceData(r.payloads[from*l.shape.PayloadBytes:])), to-from+l.extraPayloads)
	switch {
	case from == to:
	case l.shape.Kind == Slotted:
		s := l.slotted(n)
		for i := from; i < to; i++ {
			l.put(s, slot+i-from, r.bytes(i))
			if l.hasCells() {
				l.fillValue(n, slot+i-from, r, i)
			}
		}
	case l.shape.Kind == Headed:
		l.lengthenPrefix(n)
	default:
		l.moveKeys(n.at(slot*l.keyBytes), &r.keys[from*l.keyBytes], to-from)
	}
}
