package replay

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// Heap measures the live heap of a full cache, for each of its entries.
// Ristretto's tables double as they grow, so the figure moves in steps with the scale.
func Heap(ctx context.Context, config Config) (report.Section, error) {
	keys := tenantPaths(config.scaled(100_000), config.Seed)
	section := report.Section{
		Title: fmt.Sprintf("Heap of a full cache of %d string keys with a TTL", len(keys)),
		Notes: []string{"Keys have about 20 bytes and values 8. Bare ristretto keeps only the hashes of its keys."},
	}
	row := report.Row{Name: "heap", Unit: report.BytesPerEntry}
	for _, name := range peers {
		before := measure.LiveHeap()
		c, err := openPeer(name, len(keys))
		if err != nil {
			return section, err
		}
		// A cache that keeps the caller's key must be charged for its bytes.
		fill(len(keys), func(i int) bool { return c.Set(strings.Clone(keys[i]), 1) }, c.Wait)
		row.Series = append(row.Series, measure.Exact(name, float64(max(measure.LiveHeap()-before, 0))/float64(len(keys))))
		if err := c.Close(); err != nil {
			return section, err
		}
	}
	runtime.KeepAlive(keys)
	section.Rows = []report.Row{row}
	return section, ctx.Err()
}
