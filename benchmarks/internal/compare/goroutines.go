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
	lookups := b.lookups(name, b.Ops)
	reading := func(atOnce bool) turn[K] {
		return func(store contender.Store[K], round int) measure.Sample {
			return timeParts(lookups(round), atOnce, store.Get)
		}
	}
	if err := b.race(name+"/of=lock", report.NsPerOp, b.named(contender.Concurrent, contender.Fpbtree), reading(false)); err != nil {
		return err
	}
	store := b.shared[contender.Concurrent]
	return b.runTrials(name+"/of=scaling", report.NsPerOp,
		reading(true).trial(fmt.Sprintf("%d-goroutines", goroutines()), store), reading(false).trial("1-goroutine", store))
}

// A call is a Get or a Set of one key, as a batch of one.
type call[K any] struct {
	get []K
	set []contender.Entry[K]
}

// concurrentMix has every goroutine read and write. Each write stores the value
// that is there, so the answers do not depend on how the goroutines interleave.
func (b *bench[K]) concurrentMix(name string) error {
	for _, percent := range []int{5, 50} {
		row := fmt.Sprintf("%s/sets=%d%%", name, percent)
		scripts := perRound(b, row, func(rng *rand.Rand) []call[K] {
			entries := b.draw(rng, b.writes())
			keys, calls := contender.Keys(entries), make([]call[K], len(entries))
			for i := range calls {
				if rng.IntN(100) < percent {
					calls[i].set = entries[i : i+1]
				} else {
					calls[i].get = keys[i : i+1]
				}
			}
			return calls
		})
		err := b.race(row, report.NsPerOp, b.named(contender.Concurrent, contender.TidwallLocked), func(store contender.Store[K], round int) measure.Sample {
			return timeParts(scripts(round), true, func(calls []call[K]) (answer measure.Answer) {
				for _, c := range calls {
					if c.set != nil {
						store.Set(c.set)
					} else {
						answer += store.Get(c.get)
					}
				}
				return answer
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}
