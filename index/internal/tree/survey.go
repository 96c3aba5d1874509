package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// A Survey finds which parts of the file a call is about to read, so that the caller can
// wait for them outside its lock. It goes in rounds, since a cold node must arrive
// before it can say what comes next. It changes nothing, and no answer depends on it.
type Survey struct {
	Fetch spill.Fetch
	// round is how many cold nodes on each way down have been fetched.
	round int
	// unfinished means that this round has stopped short.
	unfinished bool
}

// NextRound reports whether the survey must be repeated after the fetch. If not, it is ready for another.
func (s *Survey) NextRound() (more bool) {
	more, s.unfinished = s.unfinished, false
	s.round++
	if !more {
		s.round = 0
	}
	return more
}

// way is a survey's descent.
type way struct {
	path      Path
	coldNodes int
}

// ShouldSurvey reports whether a call that reads about that many bytes should begin with a survey.
func (t *Tree) ShouldSurvey(bytes int) bool { return t.Table.ShouldFetch(bytes) && !t.spec.NoPrefetch }

func (t *Tree) fetchNode(s *Survey, c node.Child, level int) {
	t.Table.Ask(&s.Fetch, c.Group(), c.Offset(), t.layout(level).Size())
	t.Table.Await(&s.Fetch, c.Group(), c.Offset(), t.layout(level).Size())
}

// arrived reports whether a node on the way may be read in this round. If not, it fetches it.
func (t *Tree) arrived(s *Survey, w *way, c node.Child, level int) bool {
	if t.Table.IsCold(c.Group()) {
		w.coldNodes++
	}
	if w.coldNodes > s.round {
		t.fetchNode(s, c, level)
	}
	return w.coldNodes <= s.round
}

// surveyWay leads the way to the leaf in which a scan from a gap starts, and reports whether it got there.
func (t *Tree) surveyWay(s *Survey, w *way, from *Gap, d Direction) bool {
	down := descent{at: t.root, knots: t.knots}
	for level := t.height - 1; level > 0; level-- {
		at, slot := down.at, d.firstSlot(down.at)
		if !t.arrived(s, w, at, level) {
			s.unfinished = true
			return false
		}
		if from.Set {
			slot, _ = t.search(&down, level, from.Key)
		} else {
			down.at = *childOf(t.layout(level), t.visit(at), slot)
		}
		w.path[level] = node.Step{Child: at, Slot: slot}
	}
	w.path[0].Child = down.at
	return t.height > 0
}

// SurveyGap finds the leaf of a gap and, if asked, the record of its key's value.
func (t *Tree) SurveyGap(s *Survey, at *Gap, d Direction, value bool) {
	var w way
	if !t.surveyWay(s, &w, at, d) {
		return
	}
	value = value && at.Set && t.spec.Values == Encoded && t.HasRecords()
	if !t.arrived(s, &w, w.path[0].Child, 0) {
		s.unfinished = s.unfinished || value
	} else if value {
		if ref := t.valueRecord(t.Find(at.Key)); ref != nil {
			t.records.Fetch(&s.Fetch, ref)
		}
	}
}

// SurveyRank finds the leaf of the entry that has rank others before it.
func (t *Tree) SurveyRank(s *Survey, rank int) {
	if rank >= 0 && rank < t.entries && t.Table.RoutingIsHot() {
		var p Path
		t.SeekRank(&p, rank)
		t.fetchNode(s, p[0].Child, 0)
	}
}

// AskForGroup starts reading the leaf group in which a key belongs.
func (t *Tree) AskForGroup(s *Survey, key node.Key) {
	var w way
	if t.Table.RoutingIsHot() && t.surveyWay(s, &w, &Gap{Key: key, Set: true}, Forward) {
		t.Table.Ask(&s.Fetch, w.path[0].Group(), 0, t.groupBytes)
	}
}

// A scan is surveyed a stretch at a time. Stretches double, so that a short scan
// reads little in vain, and a long one asks for long runs of the file.
const (
	firstStretchBytes, longestStretchBytes = 16 << 10, 1 << 20
	// From leadFromBytes on, the disk works on leadStretches more while the scan reads one.
	leadFromBytes, leadStretches = 64 << 10, 3
)

// Stretch is how far ahead a scan has been surveyed. It counts from wherever the
// scan is, so it outlasts writes. The zero value is for a scan that has not begun.
type Stretch struct {
	// Entries have arrived, and the scan subtracts those that it takes.
	Entries int
	bytes   int
	// askedLeaves follow those entries, and are on their way.
	askedLeaves int
}

// NextStretch begins the stretch that follows, and reports whether to survey it.
func (t *Tree) NextStretch(st *Stretch) bool {
	st.bytes = min(max(2*st.bytes, firstStretchBytes), longestStretchBytes)
	st.Entries = max(st.bytes/t.NodeBytes()*t.mostKeys, 1)
	if t.slotted() { // whose leaves seldom have the most keys
		st.Entries = st.Entries/4 + 1
	}
	weight := st.bytes / (1 + leadStretches) // most scans end early in their first stretch
	if st.bytes >= leadFromBytes {
		weight = st.bytes * (1 + leadStretches)
	}
	should := t.ShouldSurvey(weight)
	if !should {
		st.askedLeaves = 0
	}
	return should
}

// SurveyLeaves finds the leaves of a stretch, by the leaf parents' references.
func (t *Tree) SurveyLeaves(s *Survey, st *Stretch, from, end *Gap, d Direction) {
	var (
		w     way
		ahead lookahead
	)
	if !t.surveyWay(s, &w, from, d) {
		return
	}
	size, wary := t.NodeBytes(), t.Table.Wary()
	awaited := max(min(st.bytes, firstStretchBytes)/size, 1)
	if wary {
		awaited = max(st.bytes/size, 1)
	}
	asked := awaited
	if wary && st.bytes >= leadFromBytes {
		asked += leadStretches * awaited
	}
	t.fetchNode(s, w.path[0].Child, 0)
	t.startLookahead(&ahead, &w.path, end)
	entries := 0 // those of the first leaf do not count, since the scan may be at its end
	for i := 0; i < asked && t.advance(&ahead, d); i++ {
		leaf := ahead.path[0].Child
		if i+1 >= st.askedLeaves {
			t.Table.Ask(&s.Fetch, leaf.Group(), leaf.Offset(), size)
		}
		if i < awaited {
			t.Table.Await(&s.Fetch, leaf.Group(), leaf.Offset(), size)
			entries += leaf.Len()
		}
	}
	st.askedLeaves = asked - awaited
	if wary && entries > 0 {
		st.Entries = entries
	}
}

// SurveyRecords finds the records of a slice's keys and, if asked, of its values, as
// far as a stretch goes. It reports whether the stretch has room for more.
func (st *Stretch) SurveyRecords(s *Survey, slice *Slice, values bool, bytes *int) bool {
	const leastReadBytes = 4 << 10
	t := slice.t
	fetch := func(ref *record.Ref) {
		t.records.Fetch(&s.Fetch, ref)
		*bytes += max(ref.Len(), leastReadBytes)
	}
	t.eachKeyRecord(t.layout(0), slice.leaf, slice.from, slice.to, fetch)
	for i := 0; values && i < slice.Len(); i++ {
		if ref := t.valueRecord(slice.Entry(i)); ref != nil {
			fetch(ref)
		}
	}
	st.Entries += slice.Len()
	return *bytes < st.bytes
}
