package replay

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index/cache"
)

// Churn sets far more distinct keys than the cache holds, and shows its size along the way.
func Churn(ctx context.Context, config Config) (report.Section, error) {
	const diskBytesPerEntry, leastDisk = 160, 1 << 20
	keys, entries := config.scaled(20_000_000), config.scaled(100_000)
	disk := cache.Disk{Dir: config.Dir, MaxBytes: max(int64(entries)*diskBytesPerEntry, leastDisk)}
	section := report.Section{
		Title: fmt.Sprintf("%d distinct keys through a cache of %d entries", keys, entries),
		Notes: []string{fmt.Sprintf("Heap is what stays live after a collection; index is Stats().Index.MemoryBytes. The disk's MaxBytes is %d.", disk.MaxBytes)},
	}
	for _, tier := range []cache.Disk{{}, disk} {
		rows, err := churn(ctx, config, keys, cache.Config[uint64, uint64]{MaxCost: int64(entries), Disk: tier})
		if err != nil {
			return section, err
		}
		section.Rows = append(section.Rows, rows...)
	}
	return section, nil
}

func churn(ctx context.Context, config Config, keys int, settings cache.Config[uint64, uint64]) (rows []report.Row, err error) {
	const stages = 4
	name, figures := ordered, []string{"heap", "index"}
	if settings.Disk.MaxBytes > 0 {
		name, figures = withDisk, append(figures, "file")
	}
	for _, figure := range figures {
		rows = append(rows, report.Row{Name: "churn/" + name + "/" + figure, Unit: report.MiB})
	}
	before := liveHeap()
	c, err := cache.New(settings)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	done := 0
	for stage := 1; stage <= stages; stage++ {
		config.Runner.Progress.Show("churn: %s: %d of %d keys", name, done, keys)
		for ; done < keys/stages*stage && ctx.Err() == nil; done++ {
			c.Set(keygen.Mix(config.Seed+uint64(done)), uint64(done))
		}
		c.Wait()
		stats := c.Stats().Index
		bytes := []int64{max(liveHeap()-before, 0), stats.MemoryBytes, stats.SpillBytes}
		for i := range rows {
			rows[i].Series = append(rows[i].Series, measure.Exact(fmt.Sprint("after=", done), float64(bytes[i])/(1<<20)))
		}
	}
	return rows, ctx.Err()
}

func liveHeap() int64 {
	// The second cycle frees what the first one's cleanups and pools let go of.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
