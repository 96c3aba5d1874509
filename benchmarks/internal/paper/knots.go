package paper

import (
	"fmt"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
	"github.com/fpbtree/fpbtree/index"
)

// publishedKnots are libSQL's keys compared with and without interpolation, and its change in the time of a hit.
var publishedKnots = map[keygen.Dist]struct {
	interpolated, binary float64
	hitPercent           int
}{
	keygen.Dense:     {7.1, 19.2, -35},
	keygen.Gaps:      {7.2, 19.2, -35},
	keygen.Random:    {11.1, 19.2, -18},
	keygen.Clustered: {10.5, 19.1, -29},
	keygen.Skewed:    {19.8, 19.1, -13},
	keygen.Zipf:      {19.6, 19.2, -11},
}

var searchVariants = []tune.Variant{
	{Name: "interpolation"},
	{Name: "no-interpolation", Tuning: index.Tuning{NoInterpolation: true}},
}

func (s *study) knots() {
	s.section.Title = "Interpolation between parent knots (libSQL pull request 2311)"
	n := s.scaled(1_000_000)
	s.notef("%d uint64 keys. The change in time from interpolation, ours and (published):", n)
	for _, dist := range keygen.Dists {
		if s.ok(nil) {
			s.interpolation(dist, keygen.Ints[uint64](dist, n, s.Seed))
		}
	}
	s.section.Notes = append(s.section.Notes,
		"Keys compared are counted by Explain, in the scalar search. Times compare the map's two real searches, and",
		"the one without interpolation already prefetches, so it leaves less to gain than plain binary search does.",
		"Nodes have the automatic width, not 4 KiB. A node that is far from linear is not interpolated at all.")
}

func (s *study) interpolation(dist keygen.Dist, keys []uint64) {
	const publishedOthers, seekLength = "-8% to -37%", 10
	published := publishedKnots[dist]
	timeRow := func(experiment, published string, trials []measure.Trial) string {
		row := s.time(s.Runner, report.Row{Name: fmt.Sprintf("%s/dist=%s", experiment, dist), Unit: report.NsPerOp, Published: published}, trials)
		return change(row.Series)
	}
	entries, probes := tune.Entries(keys), tune.Probes(keys, s.scaled(lookups), s.Seed)
	maps, err := tune.Build(contender.Uint64, searchVariants, func(m tune.Map[uint64]) { m.Load(entries) })
	if !s.ok(err) {
		return
	}
	s.add(report.Row{
		Name: "compared/dist=" + string(dist), Unit: report.Unit{Name: "keys/op"},
		Published: fmt.Sprintf("%.1f against %.1f", published.interpolated, published.binary),
		Series:    maps.Counted(meanTrace(probes, func(t index.Trace) int { return t.Probes })),
	})
	hit := timeRow("hit", fmt.Sprintf("%d%%", published.hitPercent), maps.Gets(probes))
	seek := timeRow("seek", publishedOthers, maps.Timed(len(probes), func(m tune.Map[uint64]) measure.Answer { return m.Seek(probes, seekLength) }))

	// Misses and inserts use a tenth of the keys, left out of the tree, so that they follow its distribution.
	absent := keygen.Shuffled(entries, s.Seed)[:len(entries)/10]
	isAbsent, absentKeys := make([]bool, len(entries)), make([]uint64, len(absent))
	for i, entry := range absent {
		isAbsent[entry.Value], absentKeys[i] = true, entry.Key
	}
	present := slices.DeleteFunc(entries, func(e contender.Entry[uint64]) bool { return isAbsent[e.Value] })
	load := func(m tune.Map[uint64]) { m.Load(present) }
	maps, err = tune.Build(contender.Uint64, searchVariants, load)
	if !s.ok(err) {
		return
	}
	miss := timeRow("miss", publishedOthers, maps.Gets(absentKeys))
	insert := timeRow("insert", publishedOthers,
		tune.Inserts(contender.Uint64, searchVariants, len(absent), load, func(m tune.Map[uint64]) { m.Set(absent) }))
	s.notef("  %-9s hit %6s (%d%%); miss %6s, seek %6s, insert %6s (%s)", dist, hit, published.hitPercent, miss, seek, insert, publishedOthers)
}

// meanTrace returns a figure for Maps.Counted: one field of Explain, averaged over the probes.
func meanTrace[K any](probes []K, field func(index.Trace) int) func(*index.Map[K, uint64]) float64 {
	return func(m *index.Map[K, uint64]) float64 {
		return mean(probes, func(key K) int { return field(m.Explain(key)) })
	}
}
