package paper

import (
	"errors"
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// scanFromDisk scans a mature tree, whose groups lie in no order in the file, from outside the page cache.
func (s *study) scanFromDisk() {
	const entryBytes, leastBudget = 8, 1 << 20
	keys := keygen.Ints[uint32](keygen.Random, s.scaled(1_000_000), s.Seed)
	loaded, inserted := splitForAging(keys, s.Seed)
	var trials []measure.Trial
	for _, name := range []string{"prefetch", "no-prefetch"} {
		s.Runner.Progress.Show("inserting %d keys under a budget: %s", len(keys), name)
		tree, err := loadCacheFirst(loaded, index.Options[uint32, uint32]{
			MemoryBudget: max(int64(len(keys))*entryBytes/4, leastBudget),
			SpillDir:     s.Dir,
			Tuning:       index.Tuning{GroupBytes: usualPageBytes, NoPrefetch: name == "no-prefetch"},
		})
		if tree.Map != nil {
			defer func() { s.ok(tree.Close()) }()
		}
		for i := 0; s.ok(err) && i < len(inserted); i++ {
			_, _, err = tree.TrySet(inserted[i], inserted[i])
		}
		if !s.ok(err) {
			return
		}
		if tree.Stats().ColdGroups == 0 {
			s.notef("The scan from disk is left out: at this scale the tree fits the least budget.")
			return
		}
		trials = append(trials, measure.Trial{Name: name, Run: func(int) (sample measure.Sample, err error) {
			if err := machine.Evict(s.Dir); err != nil {
				return sample, err
			}
			err = index.Try(func() {
				sample = measure.Time(len(keys), func() measure.Answer { return measure.Answer(tree.sum(0, len(keys))) })
			})
			return sample, err
		}})
	}
	if err := machine.Evict(s.Dir); errors.Is(err, errors.ErrUnsupported) {
		s.notef("The scan from disk is left out: %v.", err)
		return
	}
	row := s.time(s.Runner, report.Row{
		Name: fmt.Sprint("disk-scan/n=", len(keys)), Unit: report.NsPerEntry, Published: "up to 6.9× on 10 disks; 2.5–5× in DB2",
	}, trials)
	if s.ok(nil) {
		gain, _ := row.Series[1].Over(row.Series[0])
		s.notef("I/O prefetch makes the scan from disk %s× as fast, on one device; published %s.", report.Number(gain), row.Published)
	}
}
