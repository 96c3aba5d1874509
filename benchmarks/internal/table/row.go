package table

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

// minKeys is the least that one timing covers. A small size is measured on many
// maps with keys of their own, since the branch predictor would learn those of one.
const minKeys = 30_000

// A side is one of the two contenders in a row.
type side[K, V any] struct {
	name   string
	open   func() (store[K, V], error)
	filled []store[K, V] // one for each set of keys; made on first use
}

// A row measures one kind of entry at one size.
type row[K, V any] struct {
	kind[K, V]
	ids  [][]uint64 // for each map, in key order
	seed uint64
}

func (k kind[K, V]) measure(ctx context.Context, runner measure.Runner, plan Plan) ([]Cell, error) {
	r := row[K, V]{kind: k, seed: plan.Seed}
	for i := range max(minKeys/max(plan.Size, 100), 1) {
		r.ids = append(r.ids, k.ascendingIDs(plan.Size, r.seedFor("stored", i)))
	}
	sides := []*side[K, V]{
		{name: "fpbtree", open: func() (store[K, V], error) {
			if k.compare != nil {
				return ours[K, V]{index.NewFunc[K, V](k.compare)}, nil
			}
			m, err := index.Open(index.Options[K, V]{})
			return ours[K, V]{m}, err
		}},
		{name: "tidwall", open: func() (store[K, V], error) {
			return peer[K, V]{btree.NewBTreeGOptions(k.less, btree.Options{NoLocks: true}), plan.Hints}, nil
		}},
	}
	var cells []Cell
	for _, pattern := range Patterns {
		if !slices.Contains(plan.Patterns, pattern) {
			continue
		}
		jobs := make([]job[K, V], len(r.ids))
		for i, ids := range r.ids {
			jobs[i] = k.job(pattern, ids, r.seedFor(string(pattern), i))
		}
		var trials []measure.Trial
		for _, s := range sides {
			trials = append(trials, measure.Trial{Name: s.name, Run: func(round int) (measure.Sample, error) {
				return r.time(s, jobs, round == 0)
			}})
		}
		series, err := runner.Run(ctx, fmt.Sprintf("%d keys, %s, %s", plan.Size, k.name, pattern), trials)
		if err != nil {
			return nil, err
		}
		cells = append(cells, Cell{k.name, pattern, series[0], series[1]})
	}
	return cells, nil
}

func (r row[K, V]) seedFor(purpose string, mapNumber int) uint64 {
	return uint64(measure.Answer(r.seed).With(foldText(purpose)).With(uint64(mapNumber)))
}

// time runs each job on its map. If thorough, the answer also covers each
// lookup, and all that the maps hold afterwards.
func (r row[K, V]) time(s *side[K, V], jobs []job[K, V], thorough bool) (measure.Sample, error) {
	stores, err := r.storesFor(s, jobs)
	if err != nil {
		return measure.Sample{}, err
	}
	if thorough || jobs[0].prepare != nil {
		runtime.GC() // so that no side pays for garbage that it did not make
	}
	results := make([]seen[K, V], len(jobs))
	start := time.Now()
	for i := range jobs {
		results[i] = jobs[i].run(stores[i])
	}
	sample := measure.Sample{Value: float64(time.Since(start)) / float64(len(jobs)*jobs[0].ops)}
	for i, job := range jobs {
		sample.Answer = r.withSeen(sample.Answer, results[i])
		if !thorough {
			continue
		}
		for probe := range slices.Chunk(job.probes, 1) {
			sample.Answer = r.withSeen(sample.Answer, job.lookUp(stores[i], probe))
		}
		for key, value := range stores[i].All() {
			sample.Answer = sample.Answer.With(r.fold(key)).With(r.value.fold(value))
		}
	}
	return sample, nil
}

func (r row[K, V]) withSeen(answer measure.Answer, s seen[K, V]) measure.Answer {
	if s.count == 0 {
		return answer.With(0)
	}
	return answer.With(uint64(s.count)).With(r.fold(s.last.key)).With(r.value.fold(s.last.value))
}

func (r row[K, V]) storesFor(s *side[K, V], jobs []job[K, V]) ([]store[K, V], error) {
	shared := jobs[0].prepare == nil
	if shared && s.filled != nil {
		return s.filled, nil
	}
	stores := make([]store[K, V], len(jobs))
	for i, job := range jobs {
		var err error
		if stores[i], err = s.open(); err != nil {
			return nil, err
		}
		if shared {
			stores[i].Set(r.entries(keygen.Shuffled(r.ids[i], r.seedFor("fill", i))))
		} else {
			job.prepare(stores[i])
		}
	}
	if shared {
		s.filled = stores
	}
	return stores, nil
}
