package compare

import (
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// probes counts what Explain reports, beside the variant that turns each saving off.
func (b *bench[K]) probes(name string) error {
	keys := b.lookups(name, b.sorted(), b.part(10))(0)
	counts := func(count func(index.Trace) int, names ...contender.Name) ([]measure.Series, error) {
		entrants, err := b.share(b.named(names...))
		series := make([]measure.Series, len(entrants))
		for i, e := range entrants {
			series[i].Name = e.name
			for _, key := range keys {
				series[i].Values = append(series[i].Values, float64(count(subject(e).Explain(key))))
			}
		}
		return series, err
	}

	probes, err := counts(func(t index.Trace) int { return t.Probes }, contender.Fpbtree, contender.NoInterpolation)
	if err != nil {
		return err
	}
	b.addRow(name+"/count=keys", report.Unit{Name: "keys/op"}, reduce(probes, mean)...)

	// Integer keys compare no bytes, and then need no second store.
	if subjectCounts, _ := counts(bytesCompared, contender.Fpbtree); mean(subjectCounts[0].Values) > 0 {
		compared, err := counts(bytesCompared, contender.Fpbtree, contender.NoPrefixSkip)
		if err != nil {
			return err
		}
		b.addRow(name+"/count=bytes", report.Unit{Name: "B/op"}, reduce(compared, mean)...)
	}
	if b.Budget == 0 {
		return nil
	}
	cold, err := counts(func(t index.Trace) int { return t.ColdGroups }, contender.Fpbtree)
	if err == nil {
		b.addRow(name+"/count=most-cold-groups", report.Unit{Name: "groups/op"}, reduce(cold, slices.Max)...)
	}
	return err
}

func bytesCompared(t index.Trace) int { return t.BytesCompared }

// reduce returns one exact figure for each series.
func reduce(series []measure.Series, by func([]float64) float64) []measure.Series {
	reduced := make([]measure.Series, len(series))
	for i, s := range series {
		reduced[i] = measure.Exact(s.Name, by(s.Values))
	}
	return reduced
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
