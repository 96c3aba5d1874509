package node

import (
	"sync"
	"unsafe"
)

func (l *Layout) insertSlotted(n Node, slot int, key []byte, limit int) *byte {
	s, count := l.slotted(n), l.Len(n)
	needed := l.entryBytes + l.storedLen(len(key), s.prefixLen)
	if l.Load(n, count)+needed > limit {
		return nil
	}
	fits, hasPrefix := needed <= l.freeBytes(n), s.hasPrefix(key)
	if l.shape.WholeKeys && !fits || !l.shape.WholeKeys && !hasPrefix {
		return nil
	}
	if !hasPrefix {
		l.shortenPrefix(n, key)
	}
	if !fits {
		l.compact(n)
	}
	l.put(l.openSlots(n, slot, 1), slot, key)
	return n.at((count+1)*headBytes + (slot+l.lead)*l.shape.PayloadBytes)
}

func (l *Layout) removeSlotted(n Node, slot, count int) {
	s, t := l.slotted(n), l.trailer(n)
	t.liveBytes -= uint16(l.storedBytes(s, slot, slot+count))
	for _, part := range l.parts(s, slot, slot+count) {
		n.move(part.at-count*part.stride, part.at, part.length)
	}
	t.count -= uint16(count)
}

func (l *Layout) spliceSlotted(n Node, slot, count int, r, scratch *Run) bool {
	s, total := l.slotted(n), l.Len(n)
	added := r.Len()*l.entryBytes + r.storedBytes(0, r.Len(), s.prefixLen)
	load := l.Load(n, total) + added - count*l.entryBytes - l.storedBytes(s, slot, slot+count)
	sharesPrefix := r.Len() == 0 || s.hasPrefix(r.bytes(0)) && s.hasPrefix(r.bytes(r.Len()-1))
	if load <= l.room && sharesPrefix && !l.shape.WholeKeys {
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
	scratch.AddPayloads(n, slot+count+l.lead, total+l.lead)
	if scratch.Load(0, scratch.Len()) > l.room {
		return false
	}
	l.Write(n, scratch, 0, scratch.Len())
	return true
}

// storedLen returns how many of a key's last bytes go among the tails.
func (l *Layout) storedLen(keyLen, prefixLen int) int {
	if l.shape.WholeKeys {
		return keyLen
	}
	return tailLen(keyLen, prefixLen)
}

// storedBytes is the sum of storedLen over the slots [from, to).
func (l *Layout) storedBytes(s slotted, from, to int) (total int) {
	for slot := from; slot < to; slot++ {
		total += l.storedLen(l.keyLen(s.slot(slot)), s.prefixLen)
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
	t := l.trailer(s.Node)
	stored := key[len(key)-l.storedLen(len(key), s.prefixLen):]
	s.setHead(slot, headOf(key, s.prefixLen))
	*s.slot(slot) = newSlotEntry(t.usedBytes, l.tagOf(key))
	t.usedBytes += uint16(len(stored))
	t.liveBytes += uint16(len(stored))
	copy(s.bytes(s.top-int(t.usedBytes), len(stored)), stored)
}

// part is a stretch of a slotted node that moves by stride bytes for each slot
// that is opened or closed before it.
type part struct{ at, length, stride int }

// parts returns what follows the slots [from, to) in each of the three arrays,
// up to those slots' place in the next one.
func (l *Layout) parts(s slotted, from, to int) [3]part {
	width := l.shape.PayloadBytes
	count := l.Len(s.Node)
	after := count - to
	return [3]part{
		{to * headBytes, after*headBytes + (from+l.lead)*width, headBytes},
		{count*headBytes + (to+l.lead)*width, after*width + from*slotBytes, headBytes + width},
		{s.slotsAt + to*slotBytes, after * slotBytes, l.entryBytes},
	}
}

// openSlots makes room for count keys at slot. No tail moves.
func (l *Layout) openSlots(n Node, slot, count int) slotted {
	parts := l.parts(l.slotted(n), slot, slot)
	for i := len(parts) - 1; i >= 0; i-- {
		n.move(parts[i].at+count*parts[i].stride, parts[i].at, parts[i].length)
	}
	l.trailer(n).count += uint16(count)
	return l.slotted(n)
}

// shortenPrefix cuts the prefix of a node of whole keys to what key shares with it.
func (l *Layout) shortenPrefix(n Node, key []byte) {
	old := l.slotted(n).prefix()
	_, shared := Compare(old, key, 0)
	l.trailer(n).prefixBytes = uint16(shared)
	s := l.slotted(n)
	copy(s.prefix(), old)
	keys := l.WholeKeys(n)
	for slot := range l.Len(n) {
		s.setHead(slot, headOf(keys.At(slot), shared))
	}
}

var nodeCopies = sync.Pool{New: func() any { return new([]byte) }}

// compact closes the gaps that removed tails have left.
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
	}
	l.trailer(n).usedBytes = uint16(used)
}
