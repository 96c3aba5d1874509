package scenario

import (
	"cmp"
	"math/big"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// An ordering is keys that need a comparison function. Its two functions make
// the same comparison, each in the form that its tree calls with no wrapper.
type ordering[K any] struct {
	key     func(id uint64) K // a new copy on each call; distinct for distinct ids
	compare func(a, b K) int
	less    func(a, b contender.Entry[K]) bool
}

// FuncBigInt measures index.NewFunc on *big.Int keys of 128 bits.
func FuncBigInt(s *Stage) error {
	return ordering[*big.Int]{
		key: func(id uint64) *big.Int {
			key := new(big.Int).SetUint64(keygen.Mix(id))
			return key.Or(key.Lsh(key, 64), new(big.Int).SetUint64(id))
		},
		compare: (*big.Int).Cmp,
		less:    func(a, b contender.Entry[*big.Int]) bool { return a.Key.Cmp(b.Key) < 0 },
	}.race(s)
}

type account struct {
	region string
	number uint64
}

var regions = [...]string{"africa", "americas", "asia", "europe", "oceania"}

func compareAccounts(a, b account) int {
	if order := strings.Compare(a.region, b.region); order != 0 {
		return order
	}
	return cmp.Compare(a.number, b.number)
}

// FuncStruct measures index.NewFunc on keys of a string and a number.
func FuncStruct(s *Stage) error {
	return ordering[account]{
		key: func(id uint64) account {
			return account{strings.Clone(regions[id%uint64(len(regions))]), keygen.Mix(id)}
		},
		compare: compareAccounts,
		less:    func(a, b contender.Entry[account]) bool { return compareAccounts(a.Key, b.Key) < 0 },
	}.race(s)
}

// A funcTrees is one contender's maps. Each method takes an equal batch of entries for each map.
type funcTrees[K any] interface {
	// Fill makes the maps anew.
	Fill(entries [][]contender.Entry[K])
	Get(entries [][]contender.Entry[K]) measure.Answer
	Delete(entries [][]contender.Entry[K]) measure.Answer
	Scan() measure.Answer
}

// funcKeysTogether is the keys in all the maps, if one is so small that the branch predictor would learn it.
const funcKeysTogether = 30_000

// batches returns the entries of each map, as new copies in a random order.
func (o ordering[K]) batches(s *Stage, round int) [][]contender.Entry[K] {
	batches, rng := make([][]contender.Entry[K], max(min(s.Ops, funcKeysTogether)/s.Count, 1)), s.rand(round)
	for i := range batches {
		for _, j := range rng.Perm(s.Count) {
			id := s.Seed<<32 + uint64(i*s.Count+j)
			batches[i] = append(batches[i], contender.Entry[K]{Key: o.key(id), Value: id})
		}
	}
	return batches
}

func (o ordering[K]) race(s *Stage) error {
	stored := o.batches(s, -1)
	entries := len(stored) * s.Count
	passes := s.part(2 * entries)
	ours, theirs := &ourFuncTrees[K]{compare: o.compare}, &peerFuncTrees[K]{less: o.less}
	both := func(play func(t funcTrees[K], copies [][]contender.Entry[K]) measure.Sample) []measure.Trial {
		var copies [][]contender.Entry[K]
		current := -1
		side := func(name contender.Name, t funcTrees[K]) measure.Trial {
			return trial(name, func(round int) (mean measure.Sample) {
				if round != current {
					copies, current = o.batches(s, round), round
				}
				for range passes {
					sample := play(t, copies)
					mean = measure.Sample{Value: mean.Value + sample.Value/float64(passes), Answer: sample.Answer}
				}
				return mean
			})
		}
		return []measure.Trial{side(contender.Fpbtree, ours), side(contender.Tidwall, theirs)}
	}
	clock := func(work func() measure.Answer) measure.Sample {
		runtime.GC() // of the untimed work
		return measure.Time(entries, work)
	}
	for _, op := range []struct {
		name string
		unit report.Unit
		play func(t funcTrees[K], copies [][]contender.Entry[K]) measure.Sample
	}{
		{"set", report.NsPerOp, func(t funcTrees[K], _ [][]contender.Entry[K]) measure.Sample {
			sample := clock(func() measure.Answer { t.Fill(stored); return 0 })
			sample.Answer = t.Scan()
			return sample
		}},
		{"get", report.NsPerOp, func(t funcTrees[K], copies [][]contender.Entry[K]) measure.Sample {
			return clock(func() measure.Answer { return t.Get(copies) })
		}},
		{"get-allocs", report.Unit{Name: "allocs/op"}, func(t funcTrees[K], copies [][]contender.Entry[K]) (sample measure.Sample) {
			sample.Value = measure.Allocations(func() { sample.Answer = t.Get(copies) }) / float64(entries)
			return sample
		}},
		{"scan", report.NsPerEntry, func(t funcTrees[K], _ [][]contender.Entry[K]) measure.Sample { return clock(t.Scan) }},
		{"delete", report.NsPerOp, func(t funcTrees[K], copies [][]contender.Entry[K]) measure.Sample {
			t.Fill(stored)
			return clock(func() measure.Answer { return t.Delete(copies) })
		}},
	} {
		if err := s.race("/op="+op.name, op.unit, both(op.play)...); err != nil {
			return err
		}
	}
	return nil
}

type ourFuncTrees[K any] struct {
	compare func(a, b K) int
	maps    []*index.Map[K, uint64]
	last    K // kept so that the loading of keys is not optimised away
}

func (t *ourFuncTrees[K]) Fill(entries [][]contender.Entry[K]) {
	t.maps = slices.Grow(t.maps[:0], len(entries))
	for _, batch := range entries {
		m := index.NewFunc[K, uint64](t.compare)
		for _, e := range batch {
			m.Set(e.Key, e.Value)
		}
		t.maps = append(t.maps, m)
	}
}

func (t *ourFuncTrees[K]) Get(entries [][]contender.Entry[K]) (answer measure.Answer) {
	for i, m := range t.maps {
		for _, e := range entries[i] {
			value, _ := m.Get(e.Key)
			answer = answer.With(value)
		}
	}
	return answer
}

func (t *ourFuncTrees[K]) Delete(entries [][]contender.Entry[K]) (answer measure.Answer) {
	for i, m := range t.maps {
		for _, e := range entries[i] {
			old, _ := m.Delete(e.Key)
			answer = answer.With(old)
		}
	}
	return answer
}

func (t *ourFuncTrees[K]) Scan() (answer measure.Answer) {
	for _, m := range t.maps {
		for key, value := range m.All() {
			answer, t.last = answer.With(value), key
		}
	}
	return answer
}

type peerFuncTrees[K any] struct {
	less func(a, b contender.Entry[K]) bool
	maps []*btree.BTreeG[contender.Entry[K]]
	last K
}

func (t *peerFuncTrees[K]) Fill(entries [][]contender.Entry[K]) {
	t.maps = slices.Grow(t.maps[:0], len(entries))
	for _, batch := range entries {
		m := newPeer(t.less)
		for _, e := range batch {
			m.Set(e)
		}
		t.maps = append(t.maps, m)
	}
}

func (t *peerFuncTrees[K]) Get(entries [][]contender.Entry[K]) (answer measure.Answer) {
	for i, m := range t.maps {
		for _, e := range entries[i] {
			found, _ := m.Get(e)
			answer = answer.With(found.Value)
		}
	}
	return answer
}

func (t *peerFuncTrees[K]) Delete(entries [][]contender.Entry[K]) (answer measure.Answer) {
	for i, m := range t.maps {
		for _, e := range entries[i] {
			old, _ := m.Delete(e)
			answer = answer.With(old.Value)
		}
	}
	return answer
}

func (t *peerFuncTrees[K]) Scan() (answer measure.Answer) {
	for _, m := range t.maps {
		m.Scan(func(e contender.Entry[K]) bool {
			answer, t.last = answer.With(e.Value), e.Key
			return true
		})
	}
	return answer
}
