package paper

import (
	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/benchmarks/internal/baseline"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

// A structure is one of the four trees of the fractal paper. Each key is its own value.
type structure interface {
	Get(key uint32) (uint32, bool)
	Len() int
	Pages() int
	NodeLines() int
	set(key uint32)
	remove(key uint32)
	// sum adds up the values of n entries, from least on.
	sum(least uint32, n int) uint64
	pagesRead(key uint32) int
}

// A design is a way to bulk-load a structure.
type design struct {
	name string
	load func(keys []uint32, pageBytes int, fill float64) (structure, error)
}

// designs lists the four, with this map first and the paper's baseline second.
func designs() []design {
	all := []design{cacheFirstDesign("cache-first", 0)}
	for _, kind := range baseline.Kinds {
		all = append(all, pagedDesign(string(kind), func(pageBytes int) (*baseline.Tree, error) { return baseline.New(kind, pageBytes) }))
	}
	return all
}

func cacheFirstDesign(name string, nodeLines int) design {
	return design{name, func(keys []uint32, pageBytes int, fill float64) (structure, error) {
		return loadCacheFirst(keys, index.Options[uint32, uint32]{
			Tuning: index.Tuning{NodeLines: nodeLines, GroupBytes: pageBytes, LoadFill: fill},
		})
	}}
}

func pagedDesign(name string, open func(pageBytes int) (*baseline.Tree, error)) design {
	return design{name, func(keys []uint32, pageBytes int, fill float64) (structure, error) {
		tree, err := open(pageBytes)
		if err != nil {
			return nil, err
		}
		return paged{tree}, tree.Load(keys, keys, fill)
	}}
}

type cacheFirst struct{ *index.Map[uint32, uint32] }

func loadCacheFirst(keys []uint32, options index.Options[uint32, uint32]) (cacheFirst, error) {
	m, err := index.Open(options)
	if err != nil {
		return cacheFirst{}, err
	}
	return cacheFirst{m}, m.SetAll(func(yield func(uint32, uint32) bool) {
		for i := 0; i < len(keys) && yield(keys[i], keys[i]); {
			i++
		}
	})
}

func (c cacheFirst) set(key uint32)           { c.Set(key, key) }
func (c cacheFirst) remove(key uint32)        { c.Delete(key) }
func (c cacheFirst) pagesRead(key uint32) int { return c.Explain(key).Groups }

func (c cacheFirst) NodeLines() int { return c.Stats().NodeBytes / arch.LineSize() }

func (c cacheFirst) Pages() int {
	stats := c.Stats()
	return stats.HotGroups + stats.ColdGroups
}

// The two sums are apart so that the compiler can inline each iterator, as it would for any caller.
func (c cacheFirst) sum(least uint32, n int) (sum uint64) {
	for _, value := range c.From(least).All() {
		sum += uint64(value)
		n--
		if n == 0 {
			break
		}
	}
	return sum
}

type paged struct{ *baseline.Tree }

func (p paged) set(key uint32)       { p.Set(key, key) }
func (p paged) remove(key uint32)    { p.Delete(key) }
func (p paged) pagesRead(uint32) int { return p.Height() }

func (p paged) sum(least uint32, n int) (sum uint64) {
	for _, value := range p.From(least) {
		sum += uint64(value)
		n--
		if n == 0 {
			break
		}
	}
	return sum
}

// A forest is the same entries in several structures.
type forest []planted

type planted struct {
	name string
	structure
}

func (s *study) plant(designs []design, keys []uint32, pageBytes int, fill float64) forest {
	var f forest
	for _, d := range designs {
		if !s.ok(nil) {
			return nil
		}
		s.Runner.Progress.Show("loading %d keys: %s", len(keys), d.name)
		tree, err := d.load(keys, pageBytes, fill)
		if !s.ok(err) {
			return nil
		}
		f = append(f, planted{d.name, tree})
	}
	return f
}

func (f forest) timed(ops int, work func(structure) measure.Answer) []measure.Trial {
	trials := make([]measure.Trial, len(f))
	for i, tree := range f {
		trials[i] = measure.Trial{Name: tree.name, Run: func(int) (measure.Sample, error) {
			return measure.Time(ops, func() measure.Answer { return work(tree.structure) }), nil
		}}
	}
	return trials
}

func (f forest) searches(probes []uint32) []measure.Trial {
	return f.timed(len(probes), func(tree structure) (answer measure.Answer) {
		for _, key := range probes {
			value, _ := tree.Get(key)
			answer += measure.Answer(value)
		}
		return answer
	})
}

func (f forest) counted(count func(structure) float64) []measure.Series {
	series := make([]measure.Series, len(f))
	for i, tree := range f {
		series[i] = measure.Exact(tree.name, count(tree.structure))
	}
	return series
}
