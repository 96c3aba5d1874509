package pending

import (
	"math"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// CopiesMerged reports whether CopyMerged can stand in for Next.
func (e *Entries) CopiesMerged(s *MergedScan) bool {
	return s.merge != nil && s.Main.Direction() == tree.Forward && e.Tree.HasWordPairs()
}

// CopyMerged copies a scan's next entries, as many as fit, to two arrays, and
// returns how many. With a pending write every few entries, giving out the slices
// between them as slices would cost several times as much as this one loop.
// A scan that uses it must not use Next.
func (e *Entries) CopyMerged(s *MergedScan, end *tree.Gap, words, payloads []int64) (copied int) {
	m := s.merge
	e.beginMerge(m, end, tree.Forward)
	for copied < len(words) {
		if m.rest.Len() == 0 && !m.treeEnded {
			m.treeEnded = !e.Tree.NextUnverified(&s.Main, end, tree.WholeLeaf, &m.rest)
		}
		to, room := wordArrays{(*mem.Key)(mem.First(words)), (*node.Payload)(mem.First(payloads))}.from(copied), len(words)-copied
		m.rest.Verify(0, m.rest.Len())
		if kind := m.next; kind != notPending {
			m.streams[kind].rest.Verify(0, m.streams[kind].rest.Len())
			copied += m.copyRun(to, room)
			e.advanceStream(m, kind, end, tree.Forward)
			continue
		}
		count, rest := min(room, m.rest.Len()), arraysOf(&m.rest)
		if count == 0 {
			break
		}
		copy(words[copied:], mem.Slice[int64](rest.words, count))
		copy(payloads[copied:], mem.Slice[int64](rest.payloads, count))
		m.rest.Skip(count)
		copied += count
	}
	return copied
}

// copyRun merges the next stream's changes into the rest of the tree's leaf, until either
// runs out, another stream's change is due or there is no room. It returns the entries copied.
func (m *merge) copyRun(to wordArrays, room int) (copied int) {
	kind, stream := m.next, &m.streams[m.next].rest
	otherDue := int64(math.MaxInt64)
	for other := range changeKinds {
		if s := &m.streams[other]; other != kind && s.rest.Len() > 0 {
			otherDue = min(otherDue, s.key.Word)
		}
	}
	rest, changes, used, applied := arraysOf(&m.rest), arraysOf(stream), 0, 0
	for ; applied < stream.Len() && *changes.word(applied) <= otherDue; applied++ {
		word := *changes.word(applied)
		if most := min(room-copied, m.rest.Len()-used); most > 0 {
			count := copyBelow(to.from(copied), rest.from(used), most, word)
			used, copied = used+count, copied+count
		}
		if copied == room || used == m.rest.Len() && !m.treeEnded {
			break
		}
		meets := used < m.rest.Len() && *rest.word(used) == word
		if meets == (kind == inserted) {
			fault.Corrupt("a pending write contradicts the tree")
		}
		if meets {
			used++
		}
		if kind != deleted {
			*to.word(copied), *to.payload(copied) = word, *changes.payload(applied)
			copied++
		}
	}
	m.rest.Skip(used)
	stream.Skip(applied)
	return copied
}

// copyBelow copies entries, at most that many, while their words are less than limit,
// and returns how many. It goes by blocks, and may copy a few more than it counts.
func copyBelow(to, from wordArrays, most int, limit int64) (count int) {
	for ; count+4 <= most; count += 4 {
		copyFour(to.word(count), from.word(count))
		copyFour(to.payload(count), from.payload(count))
		if block := mem.Cast[[4]int64](from.word(count)); block[3] >= limit {
			return count + oneIf(block[0] < limit) + oneIf(block[1] < limit) + oneIf(block[2] < limit)
		}
	}
	for ; count < most && *from.word(count) < limit; count++ {
		*to.word(count), *to.payload(count) = *from.word(count), *from.payload(count)
	}
	return count
}

// copyFour copies by halves, since the compiler would call memmove for the whole.
func copyFour(to, from *int64) {
	dst, src := mem.Cast[[2][2]int64](to), mem.Cast[[2][2]int64](from)
	dst[0] = src[0]
	dst[1] = src[1]
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// wordArrays are the addresses of 8-byte words and of their 8-byte payloads.
type wordArrays struct {
	words    *mem.Key
	payloads *node.Payload
}

func (a wordArrays) from(i int) wordArrays {
	return wordArrays{mem.Add(a.words, 8*i), mem.Add(a.payloads, 8*i)}
}

func (a wordArrays) word(i int) *int64    { return mem.Cast[int64](mem.Add(a.words, 8*i)) }
func (a wordArrays) payload(i int) *int64 { return mem.Cast[int64](mem.Add(a.payloads, 8*i)) }

func arraysOf(s *tree.Slice) wordArrays {
	if s.Len() == 0 {
		return wordArrays{}
	}
	return wordArrays{s.KeyAt(0), s.First().Payload}
}
