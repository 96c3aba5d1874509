package compare

import (
	"slices"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var (
	percentiles      = []float64{50, 99, 99.9}
	percentileLabels = []string{"p=50", "p=99", "p=99.9"}
)

// latency times single calls. Each figure includes one reading of the clock.
func (b *bench[K]) latency(name string) error {
	n := b.part(5)
	lookups := b.lookups(name, b.sorted(), n)
	err := b.raceFigures(name+"/op=get", report.NsPerOp, percentileLabels,
		func(s contender.Store[K], round int) (_ []float64, answer measure.Answer) {
			keys := lookups(round)
			figures := timeEach(len(keys), func(i int) { answer += s.Get(keys[i : i+1]) })
			return figures, answer
		})
	if err != nil {
		return err
	}
	additions, err := b.newEntries(name, n)
	if err != nil {
		return err
	}
	return b.raceFigures(name+"/op=set", report.NsPerOp, percentileLabels,
		func(s contender.Store[K], round int) ([]float64, measure.Answer) {
			entries := additions(round)
			keys := keysOf(entries)
			defer s.Delete(keys)
			figures := timeEach(len(entries), func(i int) { s.Set(entries[i : i+1]) })
			return figures, s.Get(keys)
		})
}

// timeEach returns the percentiles of the nanoseconds that n calls take.
func timeEach(n int, call func(i int)) []float64 {
	times := make([]time.Duration, n)
	start := time.Now()
	var before time.Duration
	for i := range times {
		call(i)
		now := time.Since(start)
		times[i], before = now-before, now
	}
	slices.Sort(times)
	figures := make([]float64, len(percentiles))
	for i, p := range percentiles {
		figures[i] = float64(times[int(p/100*float64(n-1))])
	}
	return figures
}
