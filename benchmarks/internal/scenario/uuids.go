package scenario

import (
	"fmt"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

const sortedBatch = 200_000

// UUIDUpdates counts Count random UUID strings by Update, as they come and in
// batches that are sorted on the clock. The two maps take each batch in turn.
func UUIDUpdates(s *Stage) error {
	return withBudgeted(s, 2, func(maps []*index.Map[string, uint64]) error {
		counting := func(name string, m *index.Map[string, uint64], arrange func([]string)) measure.Trial {
			return trial(name, func(batch int) measure.Sample {
				keys, rng := make([]string, min(sortedBatch, s.Count-batch*sortedBatch)), s.rand(batch)
				for i := range keys {
					a, b := rng.Uint64(), rng.Uint64()
					keys[i] = fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", a>>32, uint16(a>>16), uint16(a), b>>48, b<<16>>16)
				}
				return measure.Time(s.Count, func() measure.Answer { // so that the batches add up to the mean
					arrange(keys)
					for _, key := range keys {
						m.Update(key, func(n uint64, _ bool) (uint64, bool) { return n + 1, true })
					}
					return measure.Answer(m.Len())
				})
			})
		}
		runner := s.Runner
		runner.Rounds = (s.Count + sortedBatch - 1) / sortedBatch
		series, err := runner.Run(s.Context, s.Name, []measure.Trial{
			counting("as-they-come", maps[0], func([]string) {}), counting("sorted-batches", maps[1], slices.Sort),
		})
		if err != nil {
			return err
		}
		for i, batches := range series {
			total := 0.0
			for _, share := range batches.Values {
				total += share
			}
			series[i] = measure.Exact(batches.Name, total)
		}
		s.addRow("", report.NsPerOp, series...)
		return nil
	})
}
