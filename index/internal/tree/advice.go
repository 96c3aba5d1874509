package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// AdviseRecords asks the OS for the value records of the entries that follow the
// slice in its leaf, once a sample has shown that they may need the disk.
func (s *Slice) AdviseRecords(a *RecordAdvice, d Direction) {
	const aheadBytes = 1 << 20
	t := s.t
	if t.leafClass != spill.Data || t.records.Len() == 0 {
		return
	}
	slot := s.from
	if d == Backward {
		slot = s.to - 1
	}
	if a.leaf != s.at.Place() || (a.next-slot)*int(d) <= 0 {
		a.leaf, a.next, a.bytes = s.at.Place(), slot, 0
	}
	a.bytes -= t.RecordBytes(s.Entry(0))
	// The lead grows with the scan, so that a short one asks for little.
	a.taken++
	for ; uint(a.next) < uint(s.at.Len()) && a.bytes < aheadBytes && (a.next-slot)*int(d) < 4*a.taken; a.next += int(d) {
		s.verifyBlocks(t.payloadBlocks(0, a.next, a.next+1))
		if ref := t.valueRecord(t.layouts[0].Payload(s.leaf, a.next)); ref != nil {
			a.bytes += t.records.Advise(&a.samples, ref)
		}
	}
}

// RecordAdvice is how far a scan has asked the OS ahead for records.
type RecordAdvice struct {
	samples record.ReadAhead
	leaf    node.Child
	next    int // the first slot not yet asked for
	bytes   int // asked for and not yet read
	taken   int // slices
}
