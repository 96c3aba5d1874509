package scenario

import (
	"runtime"

	"github.com/google/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

const (
	versionsInOps = 50 // a round makes one version for every so many of Ops
	// narrowPeer has small nodes, of which a clone's first write copies little.
	narrowPeer, narrowDegree = "google:16", 16
)

// Versions clones a map of Count strings before each write, as a store with
// snapshots does. It times that, and then weighs the clones when all are kept.
func Versions(s *Stage) error {
	type entry = contender.Entry[string]
	ours, err := index.Open(index.Options[string, uint64]{Tuning: s.Tuning})
	if err != nil {
		return err
	}
	theirs := btree.NewG(narrowDegree, func(a, b entry) bool { return a.Key < b.Key })
	keys := keygen.Shuffled(keygen.Paths(s.Count, s.Seed), s.Seed)
	for i, key := range keys {
		ours.Set(key, uint64(i))
		theirs.ReplaceOrInsert(entry{Key: key, Value: uint64(i)})
	}
	writes := make([]entry, s.part(versionsInOps))
	// Each keeps the latest len(kept) clones.
	writeOurs := func(kept []any) (answer measure.Answer) {
		for i, e := range writes {
			kept[i%len(kept)] = ours.Clone()
			old, _ := ours.Set(e.Key, e.Value)
			answer = answer.With(old)
		}
		return answer
	}
	writeTheirs := func(kept []any) (answer measure.Answer) {
		for i, e := range writes {
			kept[i%len(kept)] = theirs.Clone()
			old, _ := theirs.ReplaceOrInsert(e)
			answer = answer.With(old.Value)
		}
		return answer
	}
	both := func(observe func(write func(kept []any) measure.Answer) measure.Sample) []measure.Trial {
		side := func(name contender.Name, write func([]any) measure.Answer) measure.Trial {
			return trial(name, func(round int) measure.Sample {
				rng := s.rand(round)
				for i := range writes {
					writes[i] = entry{Key: contender.String.Copy(keys[rng.IntN(len(keys))]), Value: rng.Uint64()}
				}
				runtime.GC() // of the other's clones
				return observe(write)
			})
		}
		return []measure.Trial{side(contender.Fpbtree, writeOurs), side(narrowPeer, writeTheirs)}
	}
	err = s.race("", report.NsPerOp, both(func(write func([]any) measure.Answer) measure.Sample {
		return measure.Time(len(writes), func() measure.Answer { return write(make([]any, 1)) })
	})...)
	if err != nil {
		return err
	}
	return s.once("/of=retained", report.MiB, both(func(write func([]any) measure.Answer) measure.Sample {
		kept := make([]any, len(writes))
		before := measure.LiveHeap()
		answer := write(kept)
		defer runtime.KeepAlive(kept)
		return measure.Sample{Value: float64(measure.LiveHeap()-before) / mebibyte, Answer: answer}
	})...)
}
