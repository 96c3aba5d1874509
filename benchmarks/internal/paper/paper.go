// Package paper runs the nearest analogue of each published experiment that the
// map's design rests on, and reports our figure beside the published one.
package paper

import (
	"context"
	"fmt"
	"runtime"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A Part is one section of the report.
type Part string

// The parts.
const (
	Fractal Part = "fractal" // fractal prefetching B+-trees
	Knots   Part = "knots"   // interpolation between parent knots
	Columns Part = "columns" // dynamic prefix truncation in multi-column keys
)

// Parts lists every part.
var Parts = []Part{Fractal, Knots, Columns}

var experiments = map[Part]func(*study){Fractal: (*study).fractal, Knots: (*study).knots, Columns: (*study).columns}

// Config is what the parts have in common.
type Config struct {
	Runner measure.Runner
	Scale  float64 // multiplies every number of keys and of operations
	Seed   uint64
	Dir    string // for spill files
}

// Run carries out the experiments of one of the Parts.
func Run(ctx context.Context, part Part, config Config) (report.Section, error) {
	s := study{Config: config, ctx: ctx}
	experiments[part](&s)
	return s.section, s.err
}

// A study gathers the rows of one part. After its first failure it measures nothing more.
type study struct {
	Config
	ctx     context.Context
	section report.Section
	err     error
}

// ok records err, and reports whether the study should go on.
func (s *study) ok(err error) bool {
	if s.err == nil {
		s.err = err
	}
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	return s.err == nil
}

// lookups is the number of operations in a round, before scaling.
const lookups = 200_000

// scaled leaves enough to fill a few nodes, however small the scale.
func (s *study) scaled(n int) int { return max(int(float64(n)*s.Scale), 100) }

// time runs the trials and adds their row, whose Series is nil after a failure.
func (s *study) time(runner measure.Runner, row report.Row, trials []measure.Trial) report.Row {
	if !s.ok(nil) {
		return row
	}
	runtime.GC() // so that no cycle runs beside the first trials
	var err error
	row.Series, err = runner.Run(s.ctx, row.Name, trials)
	if s.ok(err) {
		s.add(row)
	}
	return row
}

func (s *study) add(row report.Row) { s.section.Rows = append(s.section.Rows, row) }

func (s *study) notef(format string, args ...any) {
	s.section.Notes = append(s.section.Notes, fmt.Sprintf(format, args...))
}

// mean averages a count over the probes.
func mean[K any](probes []K, count func(K) int) float64 {
	sum := 0
	for _, key := range probes {
		sum += count(key)
	}
	return float64(sum) / float64(len(probes))
}

// change says how the first series differs from the second, as "-35.0%".
func change(series []measure.Series) string {
	if len(series) < 2 {
		return ""
	}
	ratio, _ := series[0].Over(series[1])
	return fmt.Sprintf("%+.1f%%", 100*(ratio-1))
}
