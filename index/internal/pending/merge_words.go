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
	return s.merge != nil && s.Main.Direction() == tree.Forward && e.Tree.HasWords()
}

// CopyMerged copies a scan's next entries, at most that many, to two arrays, and
// returns how many. With a pending write every few entries, giving out the slices
// between them as slices would cost several times as much as this one loop.
// A scan that uses it must not use Next.
func (e *Entries) CopyMerged(s *MergedScan, end *tree.Gap, words *mem.Key, payloads *node.Payload, most int) (copied int) {
	m, all := s.merge, wordArrays{words, payloads, e.Tree.KeyStride(), e.Tree.PayloadBytes()}
	e.beginMerge(m, end, tree.Forward)
	for emptyRuns := 0; copied < most; {
		if m.rest.Len() == 0 && !m.treeEnded {
			m.treeEnded = !e.Tree.NextUnverified(&s.Main, end, tree.WholeLeaf, &m.rest)
		}
		to, room := all.from(copied), most-copied
		m.rest.Verify(0, m.rest.Len())
		if kind := m.next; kind != notPending {
			m.streams[kind].rest.Verify(0, m.streams[kind].rest.Len())
			if emptyRuns >= emptyRunsBeforeSkip && m.nextIsDeleted() {
				if emptyRuns = 0; e.skipDeleted(s, end) {
					continue
				}
			}
			count := m.copyRun(to, room)
			copied, emptyRuns = copied+count, (emptyRuns+1)*oneIf(count == 0)
			e.advanceStream(m, kind, end, tree.Forward)
			continue
		}
		count := min(room, m.rest.Len())
		if count == 0 {
			break
		}
		to.copy(to.of(&m.rest), count)
		m.rest.Skip(count)
		copied += count
	}
	return copied
}

// emptyRunsBeforeSkip is longRun in calls of copyRun, each of which drops up to a leaf.
const emptyRunsBeforeSkip = 8

func (m *merge) nextIsDeleted() bool {
	return m.next == deleted && m.rest.Len() > 0 && m.rest.Word(0) == m.streams[deleted].key.Word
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
	rest, changes, used, applied := to.of(&m.rest), to.of(stream), 0, 0
	for ; applied < stream.Len() && changes.word(applied) <= otherDue; applied++ {
		word := changes.word(applied)
		if most := min(room-copied, m.rest.Len()-used); most > 0 {
			count := copyBelow(to.from(copied), rest.from(used), most, word)
			used, copied = used+count, copied+count
		}
		if copied == room || used == m.rest.Len() && !m.treeEnded {
			break
		}
		meets := used < m.rest.Len() && rest.word(used) == word
		if meets == (kind == inserted) {
			fault.Corrupt("a pending write contradicts the tree")
		}
		if meets {
			used++
		}
		if kind != deleted {
			if to.arePairs() {
				*to.pairWord(copied), *to.pairPayload(copied) = word, *changes.pairPayload(applied)
			} else {
				to.from(copied).copy(changes.from(applied), 1)
			}
			copied++
		}
	}
	m.rest.Skip(used)
	stream.Skip(applied)
	return copied
}

// copyBelow copies entries, at most that many, while their words are less than limit,
// and returns how many. Pairs go by blocks, so it may copy a few more than it counts.
func copyBelow(to, from wordArrays, most int, limit int64) (count int) {
	for ; from.arePairs() && count+4 <= most; count += 4 {
		copyFour(to.pairWord(count), from.pairWord(count))
		copyFour(to.pairPayload(count), from.pairPayload(count))
		if block := mem.Cast[[4]int64](from.pairWord(count)); block[3] >= limit {
			return count + oneIf(block[0] < limit) + oneIf(block[1] < limit) + oneIf(block[2] < limit)
		}
	}
	done := count
	for count < most && from.word(count) < limit {
		count++
	}
	if count > done {
		to.from(done).copy(from.from(done), count-done)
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

// wordArrays are the addresses of words and of their payloads, which have no pointers.
type wordArrays struct {
	words                   *mem.Key
	payloads                *node.Payload
	wordBytes, payloadBytes int
}

func (a wordArrays) from(i int) wordArrays {
	return wordArrays{mem.Add(a.words, i*a.wordBytes), mem.Add(a.payloads, i*a.payloadBytes), a.wordBytes, a.payloadBytes}
}

// of returns the arrays of a slice whose entries have the same sizes.
func (a wordArrays) of(s *tree.Slice) wordArrays {
	if s.Len() == 0 {
		return wordArrays{}
	}
	return wordArrays{s.KeyAt(0), s.First().Payload, a.wordBytes, a.payloadBytes}
}

func (a wordArrays) word(i int) int64 {
	if a.wordBytes == 4 {
		return int64(*mem.Cast[int32](mem.Add(a.words, 4*i)))
	}
	return *a.pairWord(i)
}

func (a wordArrays) copy(from wordArrays, count int) {
	copy(mem.Slice[byte](a.words, count*a.wordBytes), mem.Slice[byte](from.words, count*a.wordBytes))
	copy(mem.Slice[byte](a.payloads, count*a.payloadBytes), mem.Slice[byte](from.payloads, count*a.payloadBytes))
}

// arePairs reports whether words and payloads both take 8 bytes.
func (a wordArrays) arePairs() bool           { return a.wordBytes == 8 && a.payloadBytes == 8 }
func (a wordArrays) pairWord(i int) *int64    { return mem.Cast[int64](mem.Add(a.words, 8*i)) }
func (a wordArrays) pairPayload(i int) *int64 { return mem.Cast[int64](mem.Add(a.payloads, 8*i)) }
