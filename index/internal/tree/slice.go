package tree

import (
	"slices"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Slice is consecutive entries of a leaf, valid until the tree changes or spills.
type Slice struct {
	t        *Tree
	at       node.Child
	leaf     node.Node
	first    *node.Payload
	from, to int
	// verified are the blocks of a cold leaf that this operation has verified.
	verified spill.Blocks
}

// At returns the entry that p leads to.
func (t *Tree) At(p *Path) Slice {
	slot := p[0].Slot
	s := Slice{t: t, at: p[0].Child, from: slot, to: slot + 1}
	s.open()
	s.findPayloads()
	s.Verify(0, 1)
	return s
}

// open finds the slice's leaf. A slotted one is verified, as it must be before any use.
func (s *Slice) open() {
	s.leaf, s.verified = s.t.locate(s.at), 0
	if s.t.slotted() {
		s.verifyBlocks(spill.AllBlocks)
	}
}

// Verify fails if one of the entries [from, to) is cold and damaged.
func (s *Slice) Verify(from, to int) {
	if t := s.t; from < to && t.Table.HasCold() {
		s.verifyBlocks(t.keyBlocks(0, s.from+from, s.from+to) | t.payloadBlocks(0, s.from+from, s.from+to))
	}
}

func (s *Slice) verifyBlocks(blocks spill.Blocks) {
	if blocks&^s.verified != 0 {
		s.t.verify(s.at, s.leaf, blocks&^s.verified)
		s.verified |= blocks
	}
}

// Len returns the number of entries.
func (s *Slice) Len() int { return s.to - s.from }

// First returns entry 0.
func (s *Slice) First() Entry { return Entry{s.first, s.leaf} }

// Entry returns entry i. The payloads are contiguous.
func (s *Slice) Entry(i int) Entry {
	return Entry{mem.Add(s.first, i*s.t.payloadBytes), s.leaf}
}

// KeyAt returns the address of key i, which is not slotted. The next lies KeyStride on.
func (s *Slice) KeyAt(i int) *mem.Key { return s.t.layouts[0].KeyAt(s.leaf, s.from+i) }

// Word returns word i.
func (s *Slice) Word(i int) int64 { return s.t.layouts[0].Word(s.leaf, s.from+i) }

// AppendKey appends the whole of slotted key i to dst.
func (s *Slice) AppendKey(dst []byte, i int) []byte {
	extended := s.t.layouts[0].AppendKey(dst, s.leaf, s.from+i)
	if len(extended)-len(dst) > s.t.inlineBytes {
		return s.t.expandKey(extended, len(dst))
	}
	return extended
}

// Keys stores the slice's slotted keys in keys. Their bytes go to the free part of
// chunk, or else to new memory; it returns what is then free. ends is scratch memory.
func (s *Slice) Keys(keys []string, chunk []byte, ends *[]int) []byte {
	chunk, *ends = s.t.layouts[0].AppendKeys(chunk[:0], (*ends)[:0], s.leaf, s.from, s.to)
	start := 0
	for i, end := range *ends {
		key := chunk[start:end:end]
		if len(key) > s.t.inlineBytes {
			key = s.t.expandKey(slices.Clone(key), 0)
		}
		keys[i], start = mem.String(key), end
	}
	return chunk[len(chunk):]
}

// Key returns key i. Its bytes are appended to buffer, or else are a view that must not be written.
func (s *Slice) Key(buffer []byte, i int) node.Key {
	return s.t.keyAt(buffer, s.t.layout(0), s.leaf, s.from+i)
}

func (t *Tree) keyAt(buffer []byte, l *node.Layout, n node.Node, slot int) node.Key {
	key := l.Key(buffer, n, slot)
	if l.Kind() == node.Slotted {
		key.Bytes = t.expandKey(key.Bytes, len(buffer))
	}
	return key
}

// Take moves the slice's first entries in that direction, count of them, to taken, verified.
func (s *Slice) Take(count int, d Direction, taken *Slice) {
	if d == Forward {
		s.Verify(0, count)
		*taken = *s
		s.Skip(count)
		taken.to = s.from
	} else {
		s.Verify(s.Len()-count, s.Len())
		*taken = *s
		s.to -= count
		taken.from, taken.first = s.to, s.Entry(s.Len()).Payload
	}
}

// Skip drops the slice's first entries.
func (s *Slice) Skip(count int) {
	if count > 0 {
		s.from += count
		s.first = mem.Add(s.first, count*s.t.payloadBytes)
	}
}

// search returns the number of keys in the slice's leaf that are less than key,
// and whether the next one equals it.
func (s *Slice) search(key node.Key) (slot int, equal bool) {
	t, l, count := s.t, &s.t.layouts[0], s.at.Len()
	if !t.words() {
		slot, e := t.searchNode(&descent{at: s.at}, s.leaf, 0, key)
		return slot, e.Payload != nil
	}
	slot = count
	if last := l.Word(s.leaf, count-1); key.Word <= last { // as it is for few leaves of a long scan
		slot = l.SearchWord(s.leaf, s.at.Hint(), key.Word, node.Knots{Low: l.Word(s.leaf, 0) - 1, High: last})
	}
	if t.Table.HasCold() {
		search := wordSearch{at: s.at, node: s.leaf}
		search.found(t.Geometry, 0, slot, key.Word)
		t.prove(&search, 0, key.Word, s.verified)
		s.verified |= search.blocks
	}
	return slot, slot < count && l.Word(s.leaf, slot) == key.Word
}

// slotOf returns the number of entries in the slice's leaf that come before a gap.
func (s *Slice) slotOf(g *Gap) int {
	slot, equal := s.search(g.Key)
	if equal && g.After {
		slot++
	}
	return slot
}

// CountBefore returns how many of the slice's entries a scan in that direction
// meets before key, and whether the next one has that key.
func (s *Slice) CountBefore(key node.Key, d Direction) (count int, meets bool) {
	slot, equal := s.search(key)
	meets = equal && s.from <= slot && slot < s.to
	if d == Forward {
		return min(max(slot-s.from, 0), s.Len()), meets
	}
	if equal {
		slot++
	}
	return min(max(s.to-slot, 0), s.Len()), meets
}

// Pause makes the slice forget its addresses. A Go pointer into memory that has
// been unmapped is fatal once the heap grows over it.
func (s *Slice) Pause() { s.leaf, s.first = node.Node{}, nil }

// Resume finds again the leaf of the slice that a scan gave last, which may have moved
// without a change. Its entries must then be verified anew.
func (s *Slice) Resume(scan *Scan) {
	if s.from < s.to {
		scan.open(s)
		s.findPayloads()
	}
}

func (s *Slice) findPayloads() { s.first = s.t.layouts[0].Payload(s.leaf, s.from) }
