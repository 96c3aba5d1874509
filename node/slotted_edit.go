package node

import (
	"sync"
	"unsafe"
)

func (l *Layout) insertSlotted(n Node, slot int, key []byte, valueBytes, limit int) *Payload {
	t := l.trailer(n)
	count := int(t.count)
	// This quick test overstates the load, by counting removed tails. prepareInsert is exact.
	if (count+1)*l.entryBytes+int(t.usedBytes)+len(key)+valueBytes > min(limit, l.room) || t.prefixBytes > 0 && !l.slotted(n).hasPrefix(key) {
		if !l.prepareInsert(n, key, valueBytes, limit) {
			return nil
		}
	}
	t.streak.note(slot)
	l.openSlots(n, slot, 1)
	l.put(l.slotted(n), slot, key)
	if l.hasCells() {
		l.placeValue(n, l.cell(n, slot), valueBytes)
	}
	return (*Payload)(n.at((count+1)*headBytes + (slot+l.extraPayloads)*l.shape.PayloadBytes))
}

// prepareInsert gives a node the room that a key and its value need, and reports whether it could.
func (l *Layout) prepareInsert(n Node, key []byte, valueBytes, limit int) bool {
	s := l.slotted(n)
	needed := l.entryBytes + tailLen(len(key), s.prefixLen) + valueBytes
	if l.Load(n, l.Len(n))+needed > limit || !s.hasPrefix(key) {
		return false
	}
	if needed > l.freeBytes(n) {
		l.compact(n)
	}
	return true
}

func (l *Layout) removeSlotted(n Node, slot, removed int) {
	t := l.trailer(n)
	t.liveBytes -= uint16(l.storedBytes(l.slotted(n), slot, slot+removed) + l.valueBytes(n, slot, slot+removed))
	t.count -= uint16(removed)
	heads, payloads, slots := l.offsetsOf(int(t.count), slot)
	n.move(heads, heads+removed*headBytes, payloads-heads)
	n.move(payloads, payloads+removed*(headBytes+l.shape.PayloadBytes), slots-payloads)
	n.move(slots, slots+removed*l.entryBytes, (int(t.count)-slot)*slotBytes)
}

func (l *Layout) spliceSlotted(n Node, slot, count int, r, scratch *Run) bool {
	s, total := l.slotted(n), l.Len(n)
	added := r.Len()*l.entryBytes + r.storedBytes(0, r.Len(), s.prefixLen)
	load := l.Load(n, total) + added - count*l.entryBytes - l.storedBytes(s, slot, slot+count)
	sharesPrefix := r.Len() == 0 || s.hasPrefix(r.bytes(0)) && s.hasPrefix(r.bytes(r.Len()-1))
	if load <= l.room && sharesPrefix {
		if count > 0 {
			l.removeSlotted(n, slot, count)
		}
		if added > l.freeBytes(n) {
			l.compact(n)
		}
		l.openSlots(n, slot, r.Len())
		l.fill(n, slot, r, 0, r.Len())
		return true
	}
	// The prefix must shrink, or may grow: build the node anew.
	scratch.Reset(l)
	scratch.AddKeys(n, 0, slot)
	scratch.AddPayloads(n, 0, slot)
	scratch.addRun(r)
	scratch.AddKeys(n, slot+count, total)
	scratch.AddPayloads(n, slot+count+l.extraPayloads, total+l.extraPayloads)
	if scratch.Load(0, scratch.Len()) > l.room {
		return false
	}
	l.Write(n, scratch, 0, scratch.Len())
	return true
}

// storedBytes is the sum of the tails' lengths over the slots [from, to).
func (l *Layout) storedBytes(s slotted, from, to int) (total int) {
	for slot := from; slot < to; slot++ {
		total += tailLen(l.keyLen(s.slot(slot)), s.prefixLen)
	}
	return total
}

// freeBytes returns the size of the gap between the slots and the tails.
func (l *Layout) freeBytes(n Node) int {
	t := l.trailer(n)
	return l.room - int(t.count)*l.entryBytes - int(t.usedBytes)
}

// put stores a key that has the prefix in a slot that has been opened for it.
func (l *Layout) put(s slotted, slot int, key []byte) {
	t := (*trailer)(unsafe.Add(s.p, s.top))
	head, hasTail := headWithTail(key, s.prefixLen)
	if !hasTail {
		head = headOf(key, s.prefixLen)
	}
	s.setHead(slot, head)
	used, stored := t.usedBytes, tailLen(len(key), s.prefixLen)
	*s.slot(slot) = newSlotEntry(used, l.tagOf(key))
	t.usedBytes, t.liveBytes = used+uint16(stored), t.liveBytes+uint16(stored)
	if stored > 0 {
		copy(s.bytes(s.top-int(used)-stored, stored), view(unsafe.Add(unsafe.Pointer(unsafe.SliceData(key)), len(key)-stored), stored))
	}
}

// offsetsOf returns where slot lies in each of the three arrays of a node of count
// keys. The bytes from one of those offsets to the next move together.
func (l *Layout) offsetsOf(count, slot int) (heads, payloads, slots int) {
	payloadsAt := count*headBytes + l.extraPayloads*l.shape.PayloadBytes
	return slot * headBytes, payloadsAt + slot*l.shape.PayloadBytes, payloadsAt + count*l.shape.PayloadBytes + slot*slotBytes
}

// openSlots makes room for that many keys at slot. No tail moves.
func (l *Layout) openSlots(n Node, slot, added int) {
	t := l.trailer(n)
	count := int(t.count)
	t.count += uint16(added)
	heads, payloads, slots := l.offsetsOf(count, slot)
	n.move(slots+added*l.entryBytes, slots, (count-slot)*slotBytes)
	n.move(payloads+added*(headBytes+l.shape.PayloadBytes), payloads, slots-payloads)
	n.move(heads+added*headBytes, heads, payloads-heads)
}

var nodeCopies = sync.Pool{New: func() any { return new([]byte) }}

// compact closes the gaps that removed tails and values have left.
func (l *Layout) compact(n Node) {
	buffer := nodeCopies.Get().(*[]byte)
	defer nodeCopies.Put(buffer)
	*buffer = append((*buffer)[:0], n.bytes(0, l.size)...)
	s, old := l.slotted(n), l.slotted(Node{unsafe.Pointer(&(*buffer)[0])})
	used := s.prefixLen
	for slot := range l.Len(n) {
		tail, entry := l.tail(old, slot), s.slot(slot)
		*entry = newSlotEntry(uint16(used), entry.tag())
		used += len(tail)
		copy(s.bytes(s.top-used, len(tail)), tail)
		if l.hasCells() {
			value := l.Value(old.Node, l.Payload(n, slot))
			l.cell(n, slot).depth = uint16(used)
			used += len(value)
			copy(s.bytes(s.top-used, len(value)), value)
		}
	}
	l.trailer(n).usedBytes = uint16(used)
}
