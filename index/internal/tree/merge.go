package tree

import (
	"sync"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
)

// merge is the state of a scan that has pending writes to merge in. It gives out
// the tree's entries up to the next pending key, then that entry, and so on.
type merge struct {
	// rest is what is left of the tree's current leaf. Its first entries, unchanged of them, precede all pending keys.
	rest      Slice
	unchanged int
	// meets means that the entry after those has the key of the next change.
	meets     bool
	treeEnded bool
	begun     bool
	streams   [changeKinds]stream
	next      changeKind // whose key comes first
}

// stream is a scan of one kind of pending change.
type stream struct {
	scan Scan
	rest Slice    // empty once the stream has ended
	key  node.Key // of rest's first entry
}

var merges = sync.Pool{New: func() any { return new(merge) }}

// Start begins a scan at a gap. Call the scan's Release when it is no longer needed.
func (t *Buffered) Start(s *Scan, from *Gap, d Direction) {
	if t.Tree.Start(s, from, d); t.buffer != nil {
		t.startMerge(s, from, d)
	} else if s.merge != nil {
		s.Release()
	}
}

func (t *Buffered) startMerge(s *Scan, from *Gap, d Direction) {
	if s.merge == nil {
		s.merge = merges.Get().(*merge)
	}
	m := s.merge
	m.rest, m.unchanged, m.meets, m.treeEnded, m.begun = Slice{}, 0, false, false, false
	for kind := range changeKinds {
		m.streams[kind].rest, m.streams[kind].scan.Verifies = Slice{}, s.Verifies
		t.buffer.trees[kind].Start(&m.streams[kind].scan, from, d)
	}
}

// Release gives back the memory of a scan, which can still be started again.
func (s *Scan) Release() {
	if m := s.merge; m != nil {
		m.rest = Slice{} // a pooled merge must keep no map alive
		for kind := range changeKinds {
			m.streams[kind].rest = Slice{}
		}
		s.merge = nil
		merges.Put(m)
	}
}

// Merges reports whether the scan has pending writes to merge in.
func (s *Scan) Merges() bool { return s.merge != nil }

// Resume must come between calls of Next if the table has been trimmed, or a
// clone written, meanwhile.
func (s *Scan) Resume() {
	if m := s.merge; m != nil {
		m.rest.revisit()
		for kind := range changeKinds {
			m.streams[kind].rest.revisit()
		}
	}
}

// Next stores the next entries of a scan, at most that many, in next, and reports
// false once it has reached end. They come from the tree or from the buffer.
func (t *Buffered) Next(s *Scan, end *Gap, most int, next *Slice) bool {
	if s.merge == nil {
		return t.Tree.Next(s, end, most, next)
	}
	return t.nextMerged(s, end, most, next)
}

func (t *Buffered) nextMerged(s *Scan, end *Gap, most int, next *Slice) bool {
	m, d := s.merge, s.direction
	t.beginMerge(m, end, d)
	for {
		if m.unchanged == 0 && !m.meets && !m.treeEnded {
			if m.rest.Len() == 0 {
				m.treeEnded = !t.Tree.Next(s, end, wholeLeaf, &m.rest)
			}
			t.countUnchanged(m, d)
		}
		if count := min(m.unchanged, most); count > 0 {
			m.rest.take(count, d, next)
			m.unchanged -= count
			return true
		}
		kind := m.next
		if kind == notPending {
			return false
		}
		if m.meets == (kind == inserted) {
			fault.Corrupt("a pending write contradicts group %d", m.rest.at.group)
		}
		if m.meets {
			m.rest.take(1, d, next) // and drop it
			m.meets = false
		}
		m.streams[kind].rest.take(1, d, next)
		if t.advanceStream(m, kind, end, d); kind != deleted {
			return true
		}
	}
}

func (t *Buffered) beginMerge(m *merge, end *Gap, d Direction) {
	if !m.begun {
		for kind := range changeKinds {
			t.advanceStream(m, kind, end, d)
		}
		m.begun = true
	}
}

// countUnchanged finds the next pending key in the rest of the tree's leaf.
func (t *Buffered) countUnchanged(m *merge, d Direction) {
	if m.unchanged = m.rest.Len(); m.unchanged == 0 || m.next == notPending {
		return
	}
	key, rest := m.streams[m.next].key, &m.rest
	slot, equal := rest.search(key)
	m.meets = equal && rest.from <= slot && slot < rest.to
	if d == Forward {
		m.unchanged = min(max(slot-rest.from, 0), rest.Len())
		return
	}
	if equal {
		slot++
	}
	m.unchanged = min(max(rest.to-slot, 0), rest.Len())
}

// advanceStream reads a stream's next key, and chooses the stream whose key comes first.
func (t *Buffered) advanceStream(m *merge, kind changeKind, end *Gap, d Direction) {
	s := &m.streams[kind]
	if s.rest.Len() > 0 || t.buffer.trees[kind].Next(&s.scan, end, wholeLeaf, &s.rest) {
		first := 0
		if d == Backward {
			first = s.rest.Len() - 1
		}
		if t.words() {
			s.key = node.Key{Word: s.rest.Word(first), Bytes: s.key.Bytes[:0]}
		} else {
			s.key = s.rest.Key(s.key.Bytes[:0], first)
		}
	}
	m.next = notPending
	for kind := range changeKinds {
		if s := &m.streams[kind]; s.rest.Len() > 0 && (m.next == notPending || t.precedes(&s.key, &m.streams[m.next].key, d)) {
			m.next = kind
		}
	}
}

// precedes reports whether a scan in that direction meets a before b, which differ.
func (t *Tree) precedes(a, b *node.Key, d Direction) bool {
	if t.words() {
		return a.Word < b.Word == (d == Forward)
	}
	return string(a.Bytes) < string(b.Bytes) == (d == Forward)
}
