package replay

import (
	"cmp"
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
	section := report.Section{Title: fmt.Sprintf("A Get that hits in memory, among %d entries", n), Rows: make([]report.Row, 3)}
	var errs [3]error
	plain, paths := []string{ordered, bare}, keygen.Paths(n, config.Seed)
	section.Rows[0], errs[0] = hitRow(ctx, config, "hit/key=uint64", keygen.Ints[uint64](keygen.Random, n, config.Seed), plain, openInMemory)
	section.Rows[1], errs[1] = hitRow(ctx, config, "hit/key=string", paths, plain, openInMemory)
	section.Rows[2], errs[2] = hitRow(ctx, config, "hit/key=string+ttl", paths, peers, openPeer)
	return section, cmp.Or(errs[:]...)
}

func openInMemory[K Key](name string, entries int) (store[K], error) {
	return open[K](name, entries, "")
}

func hitRow[K Key](ctx context.Context, config Config, name string, keys []K, contenders []string,
	open func(name string, entries int) (store[K], error),
) (row report.Row, err error) {
	const passes = 5
	probes := keygen.Shuffled(keys, config.Seed)
	var trials []measure.Trial
	for _, contender := range contenders {
		c, openErr := open(contender, 2*len(keys))
		if openErr != nil {
			return row, openErr
		}
		defer func() { err = errors.Join(err, c.Close()) }()
		setAll(c, keys)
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
