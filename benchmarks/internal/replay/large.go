package replay

import (
	"context"
	"errors"
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index/cache"
)

const smallValueBytes = 1000

var droppedBytes = report.Unit{Name: "dropped-B/B"}

// A fullDisk is a cache whose disk was filled with small values, under random keys.
type fullDisk struct {
	*cache.Cache[string, []byte]
	writes uint64
}

// set stores so many bytes, in values of one size, under new keys.
func (d *fullDisk) set(bytes, valueBytes int) error {
	value := make([]byte, valueBytes)
	for range bytes / valueBytes {
		d.writes++
		if !d.SetWithTTL(fmt.Sprintf("%016x", keygen.Mix(d.writes)), value, ttl) {
			return fmt.Errorf("a full disk refused a value of %d bytes", valueBytes)
		}
	}
	return nil
}

// LargeValues stores one large value in a full disk tier, and the same bytes in small values.
func LargeValues(ctx context.Context, config Config) (section report.Section, err error) {
	const leastDisk, inMemory, largeShare = 2 << 20, 1000, 3.0 / 64
	disk := cache.Disk{Dir: config.Dir, MaxBytes: int64(max(config.scaled(64<<20), leastDisk))}
	largeBytes := int(largeShare * float64(disk.MaxBytes))
	dropped := []measure.Series{{Name: "one-large"}, {Name: "many-small"}}
	trials := make([]measure.Trial, len(dropped))
	for i, valueBytes := range []int{largeBytes, smallValueBytes} {
		trials[i] = measure.Trial{Name: dropped[i].Name, Run: func(int) (sample measure.Sample, err error) {
			c, err := cache.New(cache.Config[string, []byte]{MaxCost: inMemory, Disk: disk})
			if err != nil {
				return sample, err
			}
			defer func() { err = errors.Join(err, c.Close()) }()
			d := fullDisk{c, config.Seed << 32}
			if err := d.set(2*int(disk.MaxBytes), smallValueBytes); err != nil {
				return sample, err
			}
			before := c.Stats().Evictions
			sample = measure.Time(1, func() measure.Answer {
				err = d.set(largeBytes, valueBytes)
				return 0
			})
			evicted := c.Stats().Evictions - before
			dropped[i].Values = append(dropped[i].Values, float64(evicted*smallValueBytes)/float64(largeBytes))
			return sample, err
		}}
	}
	times, err := config.Runner.Run(ctx, "large-value", trials)
	return report.Section{
		Title: fmt.Sprintf("%d bytes into a disk of %d that is full of %d-byte values", largeBytes, disk.MaxBytes, smallValueBytes),
		Rows: []report.Row{
			{Name: "large-value/dropped", Unit: droppedBytes, Series: dropped},
			{Name: "large-value/time", Unit: report.NsPerOp, Series: times},
		},
	}, err
}
