package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// Hits times a Get that hits in memory.
func Hits(ctx context.Context, config Config) (report.Section, error) {
	n := config.scaled(100_000)
	numbers, err := hitRow(ctx, config, "hit/key=uint64", keygen.Ints[uint64](keygen.Random, n, config.Seed))
	if err != nil {
		return report.Section{}, err
	}
	paths, err := hitRow(ctx, config, "hit/key=string", keygen.Paths(n, config.Seed))
	return report.Section{Title: fmt.Sprintf("A Get that hits in memory, among %d entries", n), Rows: []report.Row{numbers, paths}}, err
}

func hitRow[K Key](ctx context.Context, config Config, name string, keys []K) (row report.Row, err error) {
	const passes = 5
	probes := keygen.Shuffled(keys, config.Seed)
	var trials []measure.Trial
	for _, contender := range []string{ordered, bare} {
		c, openErr := open[K](contender, 2*len(keys), config.Dir)
		if openErr != nil {
			return row, openErr
		}
		defer func() { err = errors.Join(err, c.Close()) }()
		fill(len(keys), func(i int) bool { return c.Set(keys[i], uint64(i)+1) }, c.Wait)
		trials = append(trials, measure.Trial{Name: contender, Run: func(int) (measure.Sample, error) {
			return measure.Time(passes*len(probes), func() (answer measure.Answer) {
				for range passes {
					for _, key := range probes {
						value, _ := c.Get(key)
						answer += measure.Answer(value)
					}
				}
				return answer
			}), nil
		}})
	}
	series, err := config.Runner.Run(ctx, name, trials)
	return report.Row{Name: name, Unit: report.NsPerOp, Series: series}, err
}
