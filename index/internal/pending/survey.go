package pending

import "github.com/fpbtree/fpbtree/index/internal/tree"

// SurveyGap is that of the tree, and also looks in the buffer, whose groups spill last.
func (e *Entries) SurveyGap(s *tree.Survey, at *tree.Gap, d tree.Direction, value bool) {
	e.Tree.SurveyGap(s, at, d, value)
	if value && e.Tree.HasRecords() || e.Tree.Table.HasColdPending() {
		for kind := range changeKinds {
			e.buffer.trees[kind].SurveyGap(s, at, d, value)
		}
	}
}

// SurveyRank finds the leaf that is likely to have the entry with rank others before it.
func (e *Entries) SurveyRank(s *tree.Survey, rank int) { e.Tree.SurveyRank(s, e.likelyTreeRank(rank)) }

// SurveyRecords finds the records of a scan's next stretch, which has at most that many entries.
func (e *Entries) SurveyRecords(s *tree.Survey, st *tree.Stretch, from, end *tree.Gap, d tree.Direction, most int, values bool) {
	var (
		scan  MergedScan
		slice tree.Slice
		bytes int
	)
	defer scan.Release()
	e.Start(&scan, from, d)
	st.Entries = 0
	for more := true; more && st.Entries < most; {
		more = e.Next(&scan, end, 1, &slice) && st.SurveyRecords(s, &slice, values, &bytes)
	}
}

// flushLead is how many of the groups that are next to be flushed are read ahead.
const flushLead = 8

// flushAhead is how far the reading ahead for flushes has got.
type flushAhead struct {
	// groups have been asked for, and the next lies beyond hand.
	groups int
	hand   tree.Gap
	// wanted means that a flush has used one of them.
	wanted bool
}

// SurveyFlushes starts reading the groups that the next flushes will promote, under the write lock.
func (e *Entries) SurveyFlushes(s *tree.Survey) {
	b := e.buffer
	if !b.ahead.wanted || b.ahead.groups > flushLead/2 || !e.Tree.Table.Wary() {
		return
	}
	b.ahead.wanted = false
	if b.ahead.groups == 0 {
		b.ahead.hand = b.hand
	}
	for ; b.ahead.groups < flushLead; b.ahead.groups++ {
		key, found := b.firstKey(&b.ahead.hand, tree.Forward)
		if !found {
			return
		}
		e.Tree.AskForGroup(s, key)
		_, b.ahead.hand = e.Tree.GroupBounds(key)
	}
}
