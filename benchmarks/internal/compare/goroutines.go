package compare

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

func goroutines() int { return max(runtime.GOMAXPROCS(0), 2) }

// timeParts times run on equal parts of work, one for each goroutine: either
// all at once or, for the same answer, one after another.
func timeParts[T any](work []T, atOnce bool, run func([]T) measure.Answer) measure.Sample {
	n := goroutines()
	answers, errs := make([]measure.Answer, n), make([]error, n)
	return measure.Time(len(work), func() (total measure.Answer) {
		var group sync.WaitGroup
		for i := range n {
			part := func() {
				errs[i] = index.Try(func() { answers[i] = run(work[i*len(work)/n : (i+1)*len(work)/n]) })
			}
			if atOnce {
				group.Go(part)
			} else {
				part()
			}
		}
		group.Wait()
		for i, answer := range answers {
			if errs[i] != nil {
				panic(errs[i]) // on this goroutine, where guarded can recover it
			}
			total = total.With(uint64(answer))
		}
		return total
	})
}

// concurrentGet shows what the lock costs one reader, and what more readers gain.
func (b *bench[K]) concurrentGet(name string) error {
	entrants, err := b.share(b.named(contender.Concurrent, contender.Fpbtree))
	if err != nil {
		return err
	}
	many := entrant[K]{fmt.Sprintf("%d-goroutines", goroutines()), entrants[0].Store}
	one := entrant[K]{"1-goroutine", entrants[0].Store}
	lookups := b.lookups(name, b.sorted(), b.Ops)
	play := func(e entrant[K], round int) measure.Sample {
		return timeParts(lookups(round), e.name == many.name, e.Get)
	}
	if err := b.race(name+"/of=lock", report.NsPerOp, entrants, play); err != nil {
		return err
	}
	return b.race(name+"/of=scaling", report.NsPerOp, []entrant[K]{many, one}, play)
}

// concurrentMix has every goroutine read and write. Each write stores the value
// that is there, so the answers do not depend on how the goroutines interleave.
func (b *bench[K]) concurrentMix(name string) error {
	for _, percent := range []int{5, 50} {
		row := fmt.Sprintf("%s/sets=%d%%", name, percent)
		scripts := perRound(b, row, func(rng *rand.Rand) []contender.Op[K] {
			ops := make([]contender.Op[K], b.writes())
			for i, entry := range b.draw(rng, b.sorted(), len(ops)) {
				ops[i] = contender.Op[K]{Entry: entry, Kind: contender.OpGet}
				if rng.IntN(100) < percent {
					ops[i].Kind = contender.OpSet
				}
			}
			return ops
		})
		err := b.raceShared(row, report.NsPerOp, b.named(contender.Concurrent, contender.TidwallLocked),
			func(e entrant[K], round int) measure.Sample { return timeParts(scripts(round), true, e.Mix) })
		if err != nil {
			return err
		}
	}
	return nil
}
