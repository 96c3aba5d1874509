// Package durable measures a map in a file against pebble and bbolt at the same
// durability, with their files in the page cache. It also measures transactions.
package durable

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/numbered"
	"github.com/fpbtree/fpbtree/benchmarks/internal/race"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A record is an entry of 200 bytes. A pair is two uint64s.
type (
	recordKey   = [16]byte
	recordValue = [184]byte
)

const pairsPerRecord = 10

// A Plan says what to measure.
type Plan struct {
	Entries   int
	Budget    int64         // also the size of pebble's cache
	Spell     time.Duration // how long a store runs in one turn
	Workloads []Workload
	Seed      uint64
	Dir       string
}

// A Workload names an experiment.
type Workload string

// Workloads lists them in the order in which they run.
var Workloads = slices.Concat(onRecords, onPairs)

var (
	onRecords = []Workload{
		"open", "get-reopened", "shrink", "memory", "synced", "synced-32", "get-set", "longest-write", "size", "recover", "transact",
	}
	onPairs = []Workload{"open-pairs", "recover-pairs"}
)

// A bench runs the workloads of one type of entry. They share the stores' files, which the first to need them loads.
type bench[K numbered.Key, V numbered.Value] struct {
	Plan
	ctx      context.Context
	runner   measure.Runner
	section  *report.Section
	workload Workload // the one that is running
}

// Run carries out the plan. The program must have called ExitIfChild.
func Run(ctx context.Context, runner measure.Runner, plan Plan) (section report.Section, err error) {
	plan.Dir = filepath.Join(plan.Dir, "stores")
	records := bench[recordKey, recordValue]{Plan: plan, ctx: ctx, runner: runner, section: &section}
	plan.Entries *= pairsPerRecord
	pairs := bench[uint64, uint64]{Plan: plan, ctx: ctx, runner: runner, section: &section}
	if err = records.runChosen(onRecords); err == nil {
		err = pairs.runChosen(onPairs)
	}
	return section, err
}

func (b *bench[K, V]) runChosen(among []Workload) (err error) {
	for _, w := range among {
		if err == nil && slices.Contains(b.Workloads, w) {
			b.workload = w
			err = b.run()
		}
	}
	return errors.Join(err, os.RemoveAll(b.Dir))
}

func (b *bench[K, V]) run() error {
	switch b.workload {
	case "open":
		return b.openAfterClose(contender.Fpbtree, contender.Pebble, contender.Bbolt)
	case "open-pairs":
		return b.openAfterClose(contender.Fpbtree, contender.Pebble)
	case "recover", "recover-pairs":
		return b.openAfterKill(contender.Fpbtree, contender.Pebble)
	case "get-reopened":
		return b.getReopened()
	case "synced":
		return b.syncedWrites(1, contender.Fpbtree, contender.Pebble, contender.Bbolt)
	case "synced-32":
		return b.syncedWrites(manyWriters, contender.Fpbtree, contender.Pebble, contender.Bbolt, bboltBatch)
	case "get-set":
		return b.getsAndSets(contender.Fpbtree, contender.Pebble, noFile)
	case "longest-write":
		return b.longestWrite(contender.Fpbtree, contender.Pebble)
	case "size":
		return b.once(b.peakSize)
	case "shrink":
		return b.once(b.sizeAfterDeletes)
	case "memory":
		return b.once(b.peakMemory)
	default:
		return b.transactions()
	}
}

func (b *bench[K, V]) race(sides []contender.Name, turn race.Turn) error {
	rows, err := race.Run(b.ctx, b.runner, string(b.workload), sides, turn)
	b.section.Rows = append(b.section.Rows, rows...)
	return err
}

// once reports figures of the map alone that are sizes, and so need no rounds.
func (b *bench[K, V]) once(find func() ([]race.Figure, error)) error {
	single := *b
	single.runner.Rounds = 1
	return single.race([]contender.Name{contender.Fpbtree}, func(contender.Name, int) ([]race.Figure, error) { return find() })
}

// seed differs between workloads and rounds, so that no turn finds its keys left in a cache.
func (b *bench[K, V]) seed(round int) uint64 {
	return keygen.Mix(b.Seed) + uint64(slices.Index(Workloads, b.workload))<<32 + uint64(round)
}
