package scenario

import (
	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

type bulkyValue = [4096]byte

const (
	mostBulkyEntries = 10_000
	bulkyClones      = 32
)

// A bulkyMap is what the map and tidwall's have in common.
type bulkyMap interface {
	Get(key uint64) (bulkyValue, bool)
	Set(key uint64, value bulkyValue) (bulkyValue, bool)
}

// CloneBulky weighs a clone that is kept while its map takes one Set, with values of 4 KiB.
func CloneBulky(s *Stage) error {
	ours, err := index.Open(index.Options[uint64, bulkyValue]{Tuning: s.Tuning})
	if err != nil {
		return err
	}
	theirs := btree.NewMap[uint64, bulkyValue](contender.DefaultDegree)
	keys := keygen.Shuffled(keygen.Ints[uint64](keygen.Random, min(s.Count, mostBulkyEntries), s.Seed), s.Seed)
	weigh := func(name contender.Name, m bulkyMap, clone func() bulkyMap) measure.Trial {
		return trial(name, func(int) (sample measure.Sample) {
			for _, key := range keys {
				m.Set(key, bulkyValue{byte(key)})
			}
			clones := make([]bulkyMap, bulkyClones)
			before := measure.LiveHeap()
			for i := range clones {
				clones[i] = clone()
				m.Set(keys[i%len(keys)], bulkyValue{byte(i)})
			}
			sample.Value = float64(measure.LiveHeap()-before) / bulkyClones / kibibyte
			for i, c := range clones {
				old, _ := c.Get(keys[i%len(keys)])
				sample.Answer = sample.Answer.With(uint64(old[0]))
			}
			return sample
		})
	}
	return s.once("", kib,
		weigh(contender.Fpbtree, ours, func() bulkyMap { return ours.Clone() }),
		weigh(contender.Tidwall, theirs, func() bulkyMap { return theirs.Copy() }))
}
