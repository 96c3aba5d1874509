package node

import (
	"encoding/binary"
	"unsafe"
)

// Insert puts key, as it is to be stored, in a slot, and returns the address of
// the payload that follows it, for the caller to fill. It returns nil, and
// changes nothing, if the node's load would pass limit or the key lacks the
// node's prefix.
func (l *Layout) Insert(n Node, slot int, key Key, limit int) *byte {
	count := l.Len(n)
	if l.shape.Kind != Slotted {
		if (count+1)*l.entryBytes > limit {
			return nil
		}
		l.shiftWords(n, slot, slot+1)
		l.setWord(n, slot, key.Word)
		return l.Payload(n, slot+l.lead)
	}
	s := l.slotted(n)
	tail := tailLen(len(key.Bytes), s.prefixLen)
	if l.Load(n, count)+l.entryBytes+tail > limit || !s.hasPrefix(key.Bytes) {
		return nil
	}
	s = l.open(n, slot, 1, tail)
	s.put(slot, key.Bytes[s.prefixLen:])
	return l.Payload(n, slot+l.lead)
}

// AppendWord is Insert at the end of a leaf of count words that has room, small
// enough to inline into a bulk load.
func (l *Layout) AppendWord(n Node, count int, word int64) *byte {
	if l.shape.Kind == Word32 {
		*(*int32)(unsafe.Add(n.p, count*4)) = int32(word)
	} else {
		*(*int64)(unsafe.Add(n.p, count*8)) = word
	}
	(*trailer)(unsafe.Add(n.p, l.size-trailerBytes)).count = uint16(count + 1)
	return (*byte)(unsafe.Add(n.p, l.payloadsAt+count*l.shape.PayloadBytes))
}

// Remove takes out count keys from slot on, each with the payload that follows it.
func (l *Layout) Remove(n Node, slot, count int) {
	if l.shape.Kind != Slotted {
		l.shiftWords(n, slot+count, slot)
		return
	}
	s, t := l.slotted(n), l.trailer(n)
	start, end, tails := s.start(slot), s.start(slot+count), int(t.tailBytes)
	n.move(s.prefixAt-tails+end-start, s.prefixAt-tails, tails-end)
	for _, part := range l.parts(s, slot, slot+count) {
		n.move(part.at-count*part.stride, part.at, part.length)
	}
	l.resized(n, slot, -count, start-end)
}

// Splice replaces count keys from slot on, and the payloads around them, with
// the run. It reports false, and changes nothing, if the result would not fit.
// It may overwrite scratch.
func (l *Layout) Splice(n Node, slot, count int, r, scratch *Run) bool {
	total := l.Len(n)
	if l.shape.Kind != Slotted {
		if total-count+r.Len() > l.capacity {
			return false
		}
		l.shiftWords(n, slot+count, slot+r.Len())
		l.fill(n, slot, r, 0, r.Len())
		return true
	}
	s := l.slotted(n)
	tails := r.tailBytes(0, r.Len(), s.prefixLen)
	load := l.Load(n, total) + (r.Len()-count)*l.entryBytes + tails - s.start(slot+count) + s.start(slot)
	if load <= l.room && (r.Len() == 0 || s.hasPrefix(r.bytes(0)) && s.hasPrefix(r.bytes(r.Len()-1))) {
		l.Remove(n, slot, count)
		l.open(n, slot, r.Len(), tails)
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

// Empty makes n a node of no keys.
func (l *Layout) Empty(n Node) { *l.trailer(n) = trailer{tag: l.shape.Tag} }

// Write makes n the node of the run's keys [from, to), which must fit.
func (l *Layout) Write(n Node, r *Run, from, to int) {
	l.Empty(n)
	t := l.trailer(n)
	t.count = uint16(to - from)
	if l.shape.Kind == Slotted && from < to {
		prefix := r.bytes(from)[:r.prefixLen(from, to)]
		t.prefixBytes = uint16(len(prefix))
		t.tailBytes = uint16(r.tailBytes(from, to, len(prefix)))
		copy(n.bytes(l.size-trailerBytes-len(prefix), len(prefix)), prefix)
	}
	l.fill(n, 0, r, from, to)
}

// fill stores the run's keys [from, to) and their payloads in open slots.
func (l *Layout) fill(n Node, slot int, r *Run, from, to int) {
	width := l.shape.PayloadBytes
	payloads := r.payloads[from*width : (to+l.lead)*width]
	copy(unsafe.Slice(l.Payload(n, slot), len(payloads)), payloads)
	if l.shape.Kind != Slotted {
		copy(n.bytes(slot*l.keyBytes, (to-from)*l.keyBytes), r.keys[from*l.keyBytes:])
		return
	}
	s := l.slotted(n)
	for i := from; i < to; i++ {
		s.put(slot+i-from, r.bytes(i)[s.prefixLen:])
	}
}

func (l *Layout) setWord(n Node, slot int, word int64) {
	if l.shape.Kind == Word32 {
		*(*int32)(unsafe.Add(n.p, slot*4)) = int32(word)
	} else {
		*(*int64)(unsafe.Add(n.p, slot*8)) = word
	}
}

// shiftWords moves the words from slot from on, with their payloads, to slot to.
func (l *Layout) shiftWords(n Node, from, to int) {
	t := l.trailer(n)
	moved, width := int(t.count)-from, l.shape.PayloadBytes
	t.count = uint16(to + moved)
	if moved > 0 && from != to {
		n.move(to*l.keyBytes, from*l.keyBytes, moved*l.keyBytes)
		n.move(l.payloadsAt+(to+l.lead)*width, l.payloadsAt+(from+l.lead)*width, moved*width)
	}
}

func (s slotted) hasPrefix(key []byte) bool {
	return len(key) >= s.prefixLen && string(key[:s.prefixLen]) == string(s.prefix())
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
		{count*headBytes + (to+l.lead)*width, after*width + from*endBytes, headBytes + width},
		{s.endsAt + to*endBytes, after * endBytes, l.entryBytes},
	}
}

// open makes room at slot for count keys whose tails take that many bytes.
func (l *Layout) open(n Node, slot, count, tailBytes int) slotted {
	s := l.slotted(n)
	tails := int(l.trailer(n).tailBytes)
	n.move(s.prefixAt-tails-tailBytes, s.prefixAt-tails, tails-s.start(slot))
	parts := l.parts(s, slot, slot)
	for i := len(parts) - 1; i >= 0; i-- {
		n.move(parts[i].at+count*parts[i].stride, parts[i].at, parts[i].length)
	}
	return l.resized(n, slot+count, count, tailBytes)
}

// resized records that n gained keys and tail bytes before slot.
func (l *Layout) resized(n Node, slot, keys, tailBytes int) slotted {
	t := l.trailer(n)
	t.count += uint16(keys)
	t.tailBytes += uint16(tailBytes)
	s, count := l.slotted(n), int(t.count)
	ends := n.bytes(s.endsAt+slot*endBytes, (count-slot)*endBytes)
	for ; len(ends) >= 8; ends, slot = ends[8:], slot+4 { // four at once: none can overflow
		binary.LittleEndian.PutUint64(ends, binary.LittleEndian.Uint64(ends)+uint64(tailBytes)*0x0001_0001_0001_0001)
	}
	for ; slot < count; slot++ {
		s.setEnd(slot, s.end(slot)+tailBytes)
	}
	return s
}
