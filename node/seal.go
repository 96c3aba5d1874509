package node

// A node that goes to a file is sealed: its last Shape.SealBytes are overwritten
// with checksums. The trailer has room for one, and any more come after it. These
// methods say which bytes a read of a node relies on, so that it can
// verify those alone.

// sealOverhang returns how many bytes follow the trailer.
func (s Shape) sealOverhang() int { return align8(max(s.SealBytes-len(trailer{}.checksum), 0)) }

// KeyBytes returns where in a node the words [from, to) lie.
func (l *Layout) KeyBytes(from, to int) (start, end int) { return from * l.keyBytes, to * l.keyBytes }

// PayloadBytes returns where in a node of words the payloads [from, to) lie.
func (l *Layout) PayloadBytes(from, to int) (start, end int) {
	return l.payloadsAt + from*l.shape.PayloadBytes, l.payloadsAt + to*l.shape.PayloadBytes
}

// Brackets reports whether slot is where word belongs among the count words of n. It
// reads only the words on either side, so with those verified it proves a search.
func (l *Layout) Brackets(n Node, count, slot int, word int64) bool {
	return (slot == 0 || l.Word(n, slot-1) < word) && (slot == count || word <= l.Word(n, slot))
}

// mostTiesVerified is how many keys with the sought head are worth verifying one by one.
const mostTiesVerified = 4

// VerifySearch calls verify with the parts of a slotted leaf on which SearchBytes of key
// relies, and those of the entry that it finds. The node's bytes say where to read next,
// so verify must not return from a damaged part. count is the number of keys.
func (l *Layout) VerifySearch(n Node, count int, key []byte, verify func(start, end int)) {
	verify(l.size-trailerBytes, l.size)
	verify(0, count*headBytes)
	s := l.slotted(n)
	verify(s.top-s.prefixLen, s.top)
	head := headOf(key, s.prefixLen)
	first := l.below(n, 0, count, head)
	for slot := first; slot < count && s.head(slot) == head; slot++ {
		verify(s.slotsAt+slot*slotBytes, s.slotsAt+(slot+1)*slotBytes)
		length := l.keyLen(s.slot(slot))
		if slot-first == mostTiesVerified || length > l.shape.InlineBytes { // a long key leads to searchScalar
			verify(0, l.size)
			return
		}
		tailEnd, payload := s.top-s.slot(slot).depth(), count*headBytes+slot*l.shape.PayloadBytes
		verify(tailEnd-tailLen(length, s.prefixLen), tailEnd)
		verify(payload, payload+l.shape.PayloadBytes)
		if l.hasCells() {
			c := l.cell(n, slot)
			verify(l.valueAt(c), l.valueAt(c)+c.length())
		}
	}
}
