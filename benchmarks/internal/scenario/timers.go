package scenario

import (
	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// longestDelay is so long that two timers almost never share a deadline.
const longestDelay = 1 << 40

// Timers keeps a queue of Count deadlines. An operation pops the earliest, and sets it again a random delay later.
func Timers(s *Stage) error {
	ours, err := index.Open(index.Options[uint64, uint64]{Tuning: s.Tuning})
	if err != nil {
		return err
	}
	theirs := btree.NewMap[uint64, uint64](contender.DefaultDegree)
	for i, key := range keygen.Ints[uint64](keygen.Random, s.Count, s.Seed) {
		deadline := key / (1 << 64 / longestDelay)
		ours.Set(deadline, uint64(i))
		theirs.Set(deadline, uint64(i))
	}
	delays := make([]uint64, s.Ops)
	queue := func(name contender.Name, fire func() measure.Answer) measure.Trial {
		return trial(name, func(round int) measure.Sample {
			rng := s.rand(round)
			for i := range delays {
				delays[i] = 1 + rng.Uint64N(longestDelay)
			}
			return measure.Time(len(delays), fire)
		})
	}
	return s.race("", report.NsPerOp,
		queue(contender.Fpbtree, func() (answer measure.Answer) {
			for _, delay := range delays {
				now, timer, _ := ours.PopMin()
				ours.Set(now+delay, timer)
				answer = answer.With(now + timer)
			}
			return answer
		}),
		queue(contender.Tidwall, func() (answer measure.Answer) {
			for _, delay := range delays {
				now, timer, _ := theirs.PopMin()
				theirs.Set(now+delay, timer)
				answer = answer.With(now + timer)
			}
			return answer
		}))
}
