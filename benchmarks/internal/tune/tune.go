// Package tune sweeps the map's node and group sizes, and sets the automatic
// choice against the best that it finds.
package tune

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

const (
	maxProbes = 200_000
	// rematchRounds multiplies the rounds when only two contenders are left.
	rematchRounds = 3
	// worthChanging is the least advantage for which a fixed Tuning is advised over the automatic one.
	worthChanging = 1.03
)

var (
	// NodeLines are the widths that a sweep tries.
	NodeLines  = []int{1, 2, 4, 8, 16, 32, 64}
	groupBytes = []int{4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10, 128 << 10}
)

// Best returns the position of the series that did best against the first, by
// paired medians. The first is no candidate, unless it is alone.
func Best(series []measure.Series) int {
	best, least := 0, 0.0
	for i := 1; i < len(series); i++ {
		if ratio, _ := series[i].Over(series[0]); best == 0 || ratio < least {
			best, least = i, ratio
		}
	}
	return best
}

// Rematch returns the runner for measuring the winner of a sweep again. The
// least of many noisy figures is too low, so a sweep's own would flatter it.
func Rematch(r measure.Runner) measure.Runner {
	r.Rounds *= rematchRounds
	return r
}

// Shortfall returns by what fraction chosen is slower than rival, or 0 if it is not.
func Shortfall(chosen, rival measure.Series) float64 {
	ratio, _ := chosen.Over(rival)
	return max(ratio-1, 0)
}

// A geometry is the sizes that a map really has, after rounding.
type geometry struct{ nodeBytes, groupBytes int }

func geometryOf[K any](m Map[K]) geometry {
	stats := m.Map.Stats()
	return geometry{stats.NodeBytes, stats.GroupBytes}
}

func (g geometry) String() string {
	return fmt.Sprintf("lines=%d,group=%dKiB", g.nodeBytes/arch.LineSize(), g.groupBytes>>10)
}

// A sweep is the tuning of one set of keys.
type sweep[K any] struct {
	keyType contender.KeyType[K]
	entries []contender.Entry[K] // in the order of insertion
	probes  []K
	runner  measure.Runner
	section report.Section
}

// Run ranks sizes by the time of a Get among keys, which are distinct, after
// inserting them in random order: first node widths, then group sizes at the best width.
func Run[K any](ctx context.Context, runner measure.Runner, keyType contender.KeyType[K], keys []K, seed uint64) (report.Section, error) {
	s := sweep[K]{
		keyType: keyType, runner: runner,
		entries: keygen.Shuffled(Entries(keys), seed),
		probes:  Probes(keys, min(10*len(keys), maxProbes), seed),
	}
	var candidates []index.Tuning
	for _, lines := range NodeLines {
		candidates = append(candidates, index.Tuning{NodeLines: lines})
	}
	best, _, err := s.rank(ctx, "nodes", candidates)
	if err != nil {
		return s.section, err
	}
	candidates = []index.Tuning{best}
	for _, size := range groupBytes {
		candidates = append(candidates, index.Tuning{NodeLines: best.NodeLines, GroupBytes: size})
	}
	_, rival, err := s.rank(ctx, "groups", candidates)
	if err == nil {
		err = s.rematch(ctx, rival)
	}
	return s.section, err
}

// build fills the automatic map, then one for each candidate that rounds to another geometry.
func (s *sweep[K]) build(ctx context.Context, candidates []index.Tuning) (Maps[K], error) {
	var maps Maps[K]
	for _, tuning := range slices.Insert(slices.Clone(candidates), 0, index.Tuning{}) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		built, err := Build(s.keyType, []Variant{{Tuning: tuning}}, func(m Map[K]) { m.Set(s.entries[:1]) })
		if err != nil {
			return nil, err
		}
		m, g := built[0], geometryOf(built[0])
		if slices.ContainsFunc(maps, func(other Map[K]) bool { return geometryOf(other) == g }) {
			continue
		}
		m.Name = g.String()
		if len(maps) == 0 {
			m.Name = "automatic"
		}
		s.runner.Progress.Show("%s: inserting with %s", s.keyType.Name, g)
		if err := index.Try(func() { m.Set(s.entries) }); err != nil {
			return nil, err
		}
		maps = append(maps, m)
	}
	runtime.GC() // so that no cycle runs beside the first trials
	return maps, nil
}

// rank returns the fastest of all, and the fastest other than the automatic choice.
func (s *sweep[K]) rank(ctx context.Context, stage string, candidates []index.Tuning) (best, rival index.Tuning, err error) {
	maps, err := s.build(ctx, candidates)
	if err != nil {
		return best, rival, err
	}
	series, err := s.add(ctx, s.runner, stage, report.NsPerOp, maps.Gets(s.probes))
	if err != nil {
		return best, rival, err
	}
	i := Best(series)
	best, rival = geometryOf(maps[0]).tuning(), geometryOf(maps[i]).tuning()
	if Shortfall(series[0], series[i]) > 0 {
		best = rival
	}
	return best, rival, nil
}

func (g geometry) tuning() index.Tuning {
	return index.Tuning{NodeLines: g.nodeBytes / arch.LineSize(), GroupBytes: g.groupBytes}
}

// rematch measures the automatic choice against rival in new maps, and shows
// what a change would cost in the operations that did not rank them.
func (s *sweep[K]) rematch(ctx context.Context, rival index.Tuning) error {
	maps, err := s.build(ctx, []index.Tuning{rival})
	if err != nil {
		return err
	}
	gets, err := s.add(ctx, Rematch(s.runner), "final/get", report.NsPerOp, maps.Gets(s.probes))
	if err != nil {
		return err
	}
	var variants []Variant
	for _, m := range maps {
		variants = append(variants, m.Variant)
	}
	sets := Inserts(s.keyType, variants, len(s.entries), func(Map[K]) {}, func(m Map[K]) { m.Set(s.entries) })
	_, setErr := s.add(ctx, s.runner, "final/set", report.NsPerOp, sets)
	_, scanErr := s.add(ctx, s.runner, "final/scan", report.NsPerEntry, maps.Scans())
	s.addRow("final/memory", report.BytesPerEntry, maps.Counted(BytesPerEntry))
	s.section.Notes = verdict(geometryOf(maps[0]), geometryOf(maps[len(maps)-1]), gets[0], gets[len(gets)-1])
	return cmp.Or(setErr, scanErr)
}

func verdict(automatic, rival geometry, automaticTimes, rivalTimes measure.Series) []string {
	shortfall, rounds := Shortfall(automaticTimes, rivalTimes), len(rivalTimes.Values)
	wins := rivalTimes.RoundsBelow(automaticTimes)
	finding := fmt.Sprintf("The automatic choice, %s, is within %.1f%% of the best.", automatic, 100*shortfall)
	if rival != automatic {
		finding += fmt.Sprintf(" Its closest rival, %s, won %d of %d rounds.", rival, wins, rounds)
	}
	advised, remark := automatic, "what the zero Tuning gives on this machine"
	if 1+shortfall >= worthChanging && 4*wins >= 3*rounds {
		advised, remark = rival, "faster Gets on this machine"
	}
	t := advised.tuning()
	return []string{finding, fmt.Sprintf("Tuning: index.Tuning{NodeLines: %d, GroupBytes: %d}, // %s", t.NodeLines, t.GroupBytes, remark)}
}

func (s *sweep[K]) add(ctx context.Context, runner measure.Runner, name string, unit report.Unit, trials []measure.Trial) ([]measure.Series, error) {
	series, err := runner.Run(ctx, s.keyType.Name+"/"+name, trials)
	s.addRow(name, unit, series)
	return series, err
}

func (s *sweep[K]) addRow(name string, unit report.Unit, series []measure.Series) {
	s.section.Rows = append(s.section.Rows, report.Row{Name: name + "/key=" + s.keyType.Name, Unit: unit, Series: series})
}
