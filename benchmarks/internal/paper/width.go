package paper

import (
	"fmt"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/baseline"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
)

func (s *study) computedWidths(keys []uint32) {
	const computed = "computed"
	candidates := []design{cacheFirstDesign(computed, 0)}
	for _, lines := range tune.NodeLines {
		candidates = append(candidates, cacheFirstDesign(fmt.Sprint("lines=", lines), lines))
	}
	s.sweepWidths("cache-first", "within 5%", candidates, keys)

	candidates = []design{pagedDesign(computed, func(pageBytes int) (*baseline.Tree, error) {
		return baseline.New(baseline.DiskFirst, pageBytes)
	})}
	for _, lines := range []int{2, 4, 6, 8, 12, 16, 24, 32} {
		candidates = append(candidates, pagedDesign(fmt.Sprint("lines=", lines), func(pageBytes int) (*baseline.Tree, error) {
			return baseline.NewDiskFirst(pageBytes, lines)
		}))
	}
	s.sweepWidths("disk-first", "within 2%", candidates, keys)
}

// sweepWidths sets the first candidate against the one that searches fastest.
func (s *study) sweepWidths(name, published string, candidates []design, keys []uint32) {
	probes := s.probes(keys)
	f := s.plant(candidates, keys, usualPageBytes, 1)
	// A candidate of the computed width could differ from it only by noise.
	for i := len(f) - 1; i > 0; i-- {
		if f[i].NodeLines() == f[0].NodeLines() {
			f, candidates = slices.Delete(f, i, i+1), slices.Delete(candidates, i, i+1)
		}
	}
	sweep := s.time(s.Runner, report.Row{Name: "width-sweep/" + name, Unit: report.NsPerOp}, f.searches(probes))
	f = s.plant([]design{candidates[0], candidates[tune.Best(sweep.Series)]}, keys, usualPageBytes, 1)
	final := s.time(tune.Rematch(s.Runner), report.Row{Name: "width/" + name, Unit: report.NsPerOp, Published: published}, f.searches(probes))
	if s.ok(nil) {
		s.notef("The computed %s width, %d lines, is within %.1f%% of the best (closest rival: %s); published %s.",
			name, f[0].NodeLines(), 100*tune.Shortfall(final.Series[0], final.Series[1]), f[1].name, published)
	}
}
