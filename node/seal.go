package node

// A node that goes to a file is sealed: its last Shape.SealBytes are overwritten
// with checksums. The trailer has room for one, and any more come after it. These
// methods say which bytes a read of a node of words relies on, so that it can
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
