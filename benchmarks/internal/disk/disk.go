// Package disk measures the map against pebble when the page cache holds none of their files.
package disk

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/numbered"
	"github.com/fpbtree/fpbtree/benchmarks/internal/race"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

type (
	key   = [16]byte
	value = [104]byte
	store = numbered.Scanner
)

const entryBytes = len(key{}) + len(value{})

// A Plan says what to measure.
type Plan struct {
	Entries   int
	Budget    int64         // also the size of pebble's cache
	Spell     time.Duration // how long a store runs on one emptying of the page cache
	Workloads []Workload
	Seed      uint64
	Dir       string
}

// A Workload names an experiment.
type Workload string

// Workloads lists them in the order in which they run, after the load.
var Workloads = []Workload{"get", "get-32", "get-popular", "seek", "scan", "scan-overwritten", "overwrite", "mix-32", "save", "cached-get"}

// A pattern is what goroutines do over and over in a spell.
type pattern struct {
	goroutines int
	entries    int // if not 0, a spell is one step over so many entries
	step       func(s store, rng *rand.Rand) error
}

func (p Plan) patterns() map[Workload]pattern {
	const popularKeys, seekLength, scanLength = 20_000, 100, 1_000_000
	n := p.Entries
	get := func(s store, rng *rand.Rand) error { return s.Get(rng.IntN(n)) }
	set := func(s store, rng *rand.Rand) error { return s.Set(rng.IntN(n), rng.Uint64()) }
	read := func(length int) func(store, *rand.Rand) error {
		return func(s store, rng *rand.Rand) error { return s.Read(rng.IntN(n-length+1), length) }
	}
	scan := pattern{1, min(scanLength, n), read(min(scanLength, n))}
	return map[Workload]pattern{
		"get": {1, 0, get}, "get-32": {32, 0, get}, "overwrite": {1, 0, set},
		"seek": {1, 0, read(min(seekLength, n))}, "scan": scan, "scan-overwritten": scan,
		"get-popular": {1, 0, func(s store, rng *rand.Rand) error {
			return s.Get(int(keygen.Mix(rng.Uint64N(popularKeys)) % uint64(n)))
		}},
		"mix-32": {32, 0, func(s store, rng *rand.Rand) error {
			if rng.IntN(2) == 0 {
				return get(s, rng)
			}
			return set(s, rng)
		}},
	}
}

// A bench is the state of one run.
type bench struct {
	Plan
	ctx     context.Context
	runner  measure.Runner
	stores  map[contender.Name]store
	section report.Section
}

var names = []contender.Name{contender.Fpbtree, contender.Pebble}

func (b *bench) dir(name contender.Name) string { return filepath.Join(b.Dir, string(name)) }

// Run loads both stores, and carries out the plan.
func Run(ctx context.Context, runner measure.Runner, plan Plan) (_ report.Section, err error) {
	b := &bench{Plan: plan, ctx: ctx, runner: runner}
	m, err := index.Open(index.Options[key, value]{MemoryBudget: plan.Budget, SpillDir: b.dir(contender.Fpbtree), Concurrent: true})
	if err != nil {
		return b.section, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	db, err := pebble.Open(b.dir(contender.Pebble), contender.PebbleOptions(plan.Budget))
	if err != nil {
		return b.section, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	b.stores = map[contender.Name]store{
		contender.Fpbtree: numbered.Map[key, value]{Map: m},
		contender.Pebble:  numbered.Pebble[key, value]{DB: db, Writes: pebble.NoSync},
	}

	err = b.race("load", 1, func(name contender.Name, _ int) ([]race.Figure, error) {
		s, start := b.stores[name], time.Now()
		err := errors.Join(s.Load(plan.Entries), s.Settle())
		n := float64(plan.Entries)
		return []race.Figure{{Unit: "ns/op", Value: float64(time.Since(start)) / n}, {Suffix: "/of=file", Unit: "x-entries", Value: float64(s.FileBytes()) / n / float64(entryBytes)}}, err
	})
	for _, w := range plan.Workloads {
		if err == nil {
			err = b.run(w)
		}
	}
	return b.section, err
}

func (b *bench) run(w Workload) error {
	switch w {
	case "save":
		return b.saveBesideAWriter()
	case "cached-get":
		return b.cachedGet()
	case "scan-overwritten":
		for name, s := range b.stores {
			b.runner.Progress.Show("%s: overwriting a tenth: %s", w, name)
			rng := keygen.NewRand(b.Seed, 0)
			for range b.Entries / 10 {
				if err := errors.Join(s.Set(rng.IntN(b.Entries), 1), b.ctx.Err()); err != nil {
					return err
				}
			}
		}
	}
	return b.race(string(w), b.runner.Rounds, func(name contender.Name, round int) ([]race.Figure, error) {
		seed := keygen.Mix(b.Seed) + uint64(slices.Index(Workloads, w))<<32 + uint64(round)
		return b.spell(b.stores[name], b.patterns()[w], seed)
	})
}

func (b *bench) race(name string, rounds int, turn race.Turn) error {
	rows, err := race.Run(b.ctx, measure.Runner{Rounds: rounds, Progress: b.runner.Progress}, name, names, turn)
	b.section.Rows = append(b.section.Rows, rows...)
	return err
}

// spell drops both stores' files from the page cache, and runs the pattern on one of them.
func (b *bench) spell(s store, p pattern, seed uint64) ([]race.Figure, error) {
	for name, each := range b.stores {
		if err := errors.Join(each.Settle(), machine.Evict(b.dir(name))); err != nil {
			return nil, err
		}
	}
	readsBefore, uncounted := machine.DeviceReads(b.Dir)
	before, err := machine.ReadIO()
	if err != nil {
		return nil, err
	}
	length, start := b.Spell, time.Now()
	if p.entries > 0 {
		length = 0
	}
	wait := race.Repeat(p.goroutines, length, seed, func(rng *rand.Rand) error { return p.step(s, rng) })
	var late []float64 // by how many milliseconds an unrelated goroutine oversleeps
	for p.goroutines > 1 && (late == nil || time.Since(start) < b.Spell) {
		asleep := time.Now()
		time.Sleep(time.Millisecond)
		late = append(late, time.Since(asleep).Seconds()*1000-1)
	}
	steps, err := wait()
	if err != nil {
		return nil, err
	}
	ops := float64(steps * max(p.entries, 1))
	found := []race.Figure{{Unit: "ns/op", Value: float64(time.Since(start)) / ops}}
	after, err := machine.ReadIO()
	found = append(found, race.Figure{Suffix: "/of=bytes-read", Unit: "B/op", Value: float64(after.BytesFromDisk-before.BytesFromDisk) / ops})
	if reads, err := machine.DeviceReads(b.Dir); errors.Join(err, uncounted) == nil {
		found = append(found, race.Figure{Suffix: "/of=reads", Unit: "reads/op", Value: float64(reads-readsBefore) / ops})
	}
	if late != nil {
		found = append(found, race.Figure{Suffix: "/of=oversleep", Unit: "ms", Value: measure.Quantile(late, 0.5)})
	}
	return found, err
}
