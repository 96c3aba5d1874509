package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// Strides replays one trace with integer keys that share their low bits, and with dense ones.
func Strides(ctx context.Context, config Config) (report.Section, error) {
	const sharedBits = 22 // as in snowflake ids
	ranks := zipfRanks(config)
	capacity := max(len(ranks)/100, 1)
	section := report.Section{Title: fmt.Sprintf("Hit ratio with keys 2^%d apart, in a cache of %d entries", sharedBits, capacity)}
	for _, name := range []string{ordered, bare} {
		trial := func(keys string, shift int) measure.Trial {
			trace := make([]access[uint64], len(ranks))
			for i, rank := range ranks {
				trace[i] = access[uint64]{rank << shift, rank}
			}
			return measure.Trial{Name: keys, Run: func(int) (measure.Sample, error) {
				c, err := open[uint64](name, capacity, config.Dir)
				if err != nil {
					return measure.Sample{}, err
				}
				hits, err := play(ctx, c, trace, settled)
				return measure.Sample{Value: 100 * float64(hits) / float64(len(trace))}, errors.Join(err, c.Close())
			}}
		}
		row := report.Row{Name: "stride/" + name, Unit: hitRatio}
		var err error
		row.Series, err = config.Runner.Run(ctx, row.Name, []measure.Trial{trial("apart", sharedBits), trial("dense", 0)})
		if err != nil {
			return section, err
		}
		section.Rows = append(section.Rows, row)
		section.Notes = append(section.Notes, fmt.Sprintf("%s: %+.2f points from dense keys.", name, row.Series[0].Median()-row.Series[1].Median()))
	}
	return section, nil
}
