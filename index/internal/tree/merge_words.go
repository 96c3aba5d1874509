package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// CopiesMerged reports whether CopyMerged can stand in for Next.
func (t *Buffered) CopiesMerged(s *Scan) bool {
	return s.merge != nil && s.direction == Forward && t.spec.Keys == node.Word64 && t.spec.Values == Inline && t.payloadBytes == 8
}

// CopyMerged copies a scan's next entries, as many as fit, to two arrays, and
// returns how many. With a pending write every few entries, giving out the runs
// between them as slices would cost several times as much as this one loop.
// A scan that uses it must not use Next.
func (t *Buffered) CopyMerged(s *Scan, end *Gap, words, payloads []int64) (copied int) {
	m := s.merge
	t.beginMerge(m, end, Forward)
	for copied < len(words) {
		if m.rest.Len() == 0 && !m.treeEnded {
			m.treeEnded = !t.Tree.Next(s, end, wholeLeaf, &m.rest)
		}
		restWords, restPayloads := m.rest.int64s()
		if m.next == notPending {
			count := copy(words[copied:], restWords)
			copy(payloads[copied:], restPayloads)
			if m.rest.skip(count); count == 0 {
				break
			}
			copied += count
			continue
		}
		kind, stream := m.next, &m.streams[m.next]
		count := copyBelow(words[copied:], payloads[copied:], restWords, restPayloads, stream.key.Word)
		m.rest.skip(count)
		if copied += count; copied == len(words) || count == len(restWords) && !m.treeEnded {
			continue
		}
		meets := count < len(restWords) && restWords[count] == stream.key.Word
		if meets == (kind == inserted) {
			spill.Corrupt("a pending write contradicts group %d", m.rest.at.group)
		}
		if meets {
			m.rest.skip(1)
		}
		if kind != deleted {
			words[copied], payloads[copied] = stream.key.Word, *raw.Cast[int64](stream.rest.first.Payload)
			copied++
		}
		stream.rest.skip(1)
		t.advanceStream(m, kind, end, Forward)
	}
	return copied
}

// copyBelow copies entries while their words are less than limit and there is room, and returns how many.
func copyBelow(words, payloads, fromWords, fromPayloads []int64, limit int64) int {
	count := min(len(words), len(fromWords))
	words, payloads, fromWords, fromPayloads = words[:count], payloads[:count], fromWords[:count], fromPayloads[:count]
	for i, word := range fromWords {
		if word >= limit {
			return i
		}
		words[i], payloads[i] = word, fromPayloads[i]
	}
	return count
}

func (s *Slice) int64s() (words, payloads []int64) {
	if s.Len() == 0 {
		return nil, nil
	}
	return raw.Slice[int64](s.FixedKeys(8), s.Len()), raw.Slice[int64](s.first.Payload, s.Len())
}
