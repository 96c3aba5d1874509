package replay

import (
	"context"
	"fmt"
	"runtime"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// Loads times a read-through Get that misses, with a load that does no work.
func Loads(ctx context.Context, config Config) (report.Section, error) {
	keys := tenantPaths(config.scaled(100_000), config.Seed)
	row, err := peerRow(ctx, config, "load/miss", []string{ordered, otterV2}, 2*len(keys), func(c store[string]) (sample measure.Sample, err error) {
		loading := c.(loadingStore)
		runtime.GC()
		sample = measure.Time(len(keys), func() (answer measure.Answer) {
			for _, key := range keys {
				var value uint64
				value, err = loading.load(ctx, key)
				if err != nil {
					break
				}
				answer = answer.With(value)
			}
			c.Wait()
			return answer
		})
		return sample, err
	})
	return report.Section{Title: fmt.Sprintf("%d calls of GetOrLoad that miss", len(keys)), Rows: []report.Row{row}}, err
}
