package pending

import (
	"sync"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/node"
)

// MergedScan walks the entries in one direction. It is valid while the tree's Version stays the same.
type MergedScan struct {
	// Main is the scan of the main tree. Where nothing can be pending, it may be used directly.
	Main tree.Scan
	// merge is set while there are pending writes to merge in.
	merge *merge
}

// merge is the state of a scan that has pending writes to merge in. It gives out
// the tree's entries up to the next pending key, then that entry, and so on.
type merge struct {
	// rest is what is left of the tree's current leaf. Its first entries, unchanged of them, precede all pending keys.
	rest      tree.Slice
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
	scan tree.Scan
	rest tree.Slice // empty once the stream has ended
	key  node.Key   // of rest's first entry
}

var merges = sync.Pool{New: func() any { return new(merge) }}

// Start begins a scan at a gap. Call the scan's Release when it is no longer needed.
func (e *Entries) Start(s *MergedScan, from *tree.Gap, d tree.Direction) {
	e.Tree.Start(&s.Main, from, d)
	if e.hasPending() {
		e.startMerge(s, from, d)
	} else if s.merge != nil {
		s.Release()
	}
}

func (e *Entries) startMerge(s *MergedScan, from *tree.Gap, d tree.Direction) {
	if s.merge == nil {
		s.merge = merges.Get().(*merge)
	}
	m := s.merge
	m.rest, m.unchanged, m.meets, m.treeEnded, m.begun = tree.Slice{}, 0, false, false, false
	for kind := range changeKinds {
		m.streams[kind].rest = tree.Slice{}
		e.buffer.trees[kind].Start(&m.streams[kind].scan, from, d)
	}
}

// Release gives back the memory of a scan, which can still be started again.
func (s *MergedScan) Release() {
	if m := s.merge; m != nil {
		m.rest = tree.Slice{} // a pooled merge must keep no map alive
		for kind := range changeKinds {
			m.streams[kind].rest = tree.Slice{}
		}
		s.merge = nil
		merges.Put(m)
	}
}

// Merges reports whether the scan has pending writes to merge in.
func (s *MergedScan) Merges() bool { return s.merge != nil }

// Pause ends an operation's use of the scan, which then holds no address in a
// frame or the file. Those may be unmapped before Resume.
func (s *MergedScan) Pause() {
	if m := s.merge; m != nil {
		m.rest.Pause()
		for kind := range changeKinds {
			m.streams[kind].rest.Pause()
		}
	}
}

// Resume must come between Pause and Next.
func (s *MergedScan) Resume() {
	if m := s.merge; m != nil {
		m.rest.Resume(&s.Main)
		for kind := range changeKinds {
			m.streams[kind].rest.Resume(&m.streams[kind].scan)
		}
	}
}

// Next stores the next entries of a scan, at most that many, in next, and reports
// false once it has reached end. They come from the tree or from the buffer.
func (e *Entries) Next(s *MergedScan, end *tree.Gap, most int, next *tree.Slice) bool {
	if s.merge == nil {
		return e.Tree.Next(&s.Main, end, most, next)
	}
	return e.nextMerged(s, end, most, next)
}

func (e *Entries) nextMerged(s *MergedScan, end *tree.Gap, most int, next *tree.Slice) bool {
	m, d := s.merge, s.Main.Direction()
	e.beginMerge(m, end, d)
	for dropped := 1; ; dropped++ {
		if m.unchanged == 0 && !m.meets && !m.treeEnded {
			if m.rest.Len() == 0 {
				m.treeEnded = !e.Tree.NextUnverified(&s.Main, end, tree.WholeLeaf, &m.rest)
			}
			m.unchanged = m.rest.Len()
			if m.unchanged > 0 && m.next != notPending {
				m.unchanged, m.meets = m.rest.CountBefore(m.streams[m.next].key, d)
			}
		}
		if count := min(m.unchanged, most); count > 0 {
			m.rest.Take(count, d, next)
			m.unchanged -= count
			return true
		}
		kind := m.next
		if kind == notPending {
			return false
		}
		if m.meets == (kind == inserted) {
			fault.Corrupt("a pending write contradicts the tree")
		}
		if kind == deleted && dropped%longRun == 0 && e.skipDeleted(s, end) {
			continue
		}
		if m.meets {
			m.rest.Take(1, d, next) // and drop it
			m.meets = false
		}
		m.streams[kind].rest.Take(1, d, next)
		e.advanceStream(m, kind, end, d)
		if kind != deleted {
			return true
		}
	}
}

func (e *Entries) beginMerge(m *merge, end *tree.Gap, d tree.Direction) {
	if !m.begun {
		for kind := range changeKinds {
			e.advanceStream(m, kind, end, d)
		}
		m.begun = true
	}
}

// advanceStream reads a stream's next key, and chooses the stream whose key comes first.
func (e *Entries) advanceStream(m *merge, kind changeKind, end *tree.Gap, d tree.Direction) {
	s := &m.streams[kind]
	if s.rest.Len() > 0 || e.buffer.trees[kind].NextUnverified(&s.scan, end, tree.WholeLeaf, &s.rest) {
		first := 0
		if d == tree.Backward {
			first = s.rest.Len() - 1
		}
		s.rest.Verify(first, first+1)
		if e.Tree.HasWords() {
			s.key = node.Key{Word: s.rest.Word(first), Bytes: s.key.Bytes[:0]}
		} else {
			s.key = s.rest.Key(s.key.Bytes[:0], first)
		}
	}
	m.next = notPending
	for kind := range changeKinds {
		if s := &m.streams[kind]; s.rest.Len() > 0 && (m.next == notPending || precedes(&s.key, &m.streams[m.next].key, d)) {
			m.next = kind
		}
	}
}

// precedes reports whether a scan in that direction meets a before b, which differ.
// Words have no bytes, and slotted keys no word.
func precedes(a, b *node.Key, d tree.Direction) bool {
	if a.Word != b.Word {
		return a.Word < b.Word == (d == tree.Forward)
	}
	return string(a.Bytes) < string(b.Bytes) == (d == tree.Forward)
}
