package compare

import (
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/scenario"
)

// A usage says when a workload runs.
type usage uint8

const (
	usualInMemory usage = 1 << iota
	usualUnderBudget
	usualBySize
	needsBudget

	onRequest usage = 0
	usual           = usualInMemory | usualUnderBudget
)

type workload[K any] struct {
	name string
	use  usage
	run  func(b *bench[K], name string) error
}

// workloads lists the workloads in the order in which they run. They share one
// full store for each contender, and the order keeps that sound.
func workloads[K any]() []workload[K] {
	return []workload[K]{
		// These build stores, which the rest then need not.
		{"set", usualInMemory | usualBySize, (*bench[K]).set},
		{"set-ascending", usualInMemory, (*bench[K]).setAscending},
		{"load", usual, (*bench[K]).load},

		// These leave every value as it was, so a store that is built late still agrees with the others.
		{"get", usual | usualBySize, (*bench[K]).get},
		{"miss", usual, (*bench[K]).miss},
		{"get-many", usual, (*bench[K]).getMany},
		{"cache-miss", usual, (*bench[K]).cacheMiss},
		{"scan", usual | usualBySize, scan(inlined[K])},
		{"scan-opaque", usualBySize, scan(contender.Opaque[K])},
		{"seek", usual | usualBySize, seek(inlined[K], shortSeek, 2)},
		{"seek-opaque", usualBySize, seek(contender.Opaque[K], shortSeek, 2)},
		{"range", usual, seek(inlined[K], 1000, 100)},
		{"probes", usual, (*bench[K]).probes},
		{"concurrent-get", usualInMemory, (*bench[K]).concurrentGet},
		{"concurrent-mix", usualInMemory, (*bench[K]).concurrentMix},
		{"allocs", usualInMemory, (*bench[K]).allocs},
		{"latency", usualInMemory, (*bench[K]).latency},

		// These write the same to every chosen contender.
		{"update", usualUnderBudget, (*bench[K]).update},
		{"modify", onRequest, (*bench[K]).modify},
		{"ycsb-a", usualInMemory, ycsb[K](ycsbA)},
		{"ycsb-b", usualInMemory, ycsb[K](ycsbB)},
		{"ycsb-c", usualInMemory, ycsb[K](ycsbC)},
		{"ycsb-d", usualInMemory, ycsb[K](ycsbD)},
		{"ycsb-e", usualInMemory, ycsb[K](ycsbE)},
		{"ycsb-f", usualInMemory, ycsb[K](ycsbF)},
		{"set-new", usualUnderBudget, (*bench[K]).setNew},

		// These use up the shared stores.
		{"clone", usualInMemory, (*bench[K]).clone},
		{"delete", usualInMemory | usualBySize, (*bench[K]).delete},

		// These have stores of their own.
		{"memory", usualInMemory, (*bench[K]).memory},
		{"footprint", onRequest, (*bench[K]).footprint},
		{"gc", usualInMemory, (*bench[K]).collector},
		{"clone-resident", onRequest, (*bench[K]).cloneResident},
		{"update-hot", usualUnderBudget | needsBudget, (*bench[K]).updateHot},
		{"resident", usualUnderBudget | needsBudget, (*bench[K]).resident},
		{"scan-cold", needsBudget, (*bench[K]).scanCold},
		{"churn", needsBudget, (*bench[K]).churn},
		{"full-buffer", needsBudget, (*bench[K]).fullBuffer},
		{"cold-writes", needsBudget, (*bench[K]).coldWrites},

		// These have keys and contenders of their own too.
		{"timers", usualBySize, play[K](scenario.Timers)},
		{"clone-bulky", onRequest, play[K](scenario.CloneBulky)},
		{"versions", onRequest, play[K](scenario.Versions)},
		{"leaderboard", onRequest, play[K](scenario.Leaderboard)},
		{"cursor", onRequest, play[K](scenario.Cursor)},
		{"clone-tiny", onRequest, play[K](scenario.CloneTiny)},
		{"uuid-updates", needsBudget, play[K](scenario.UUIDUpdates)},
		{"reclaim", needsBudget, play[K](scenario.Reclaim)},
		{"drain", needsBudget, play[K](scenario.Drain)},
		{"scan-records", needsBudget, play[K](scenario.ScanRecords)},
		{"func-bigint", onRequest, play[K](scenario.FuncBigInt)},
		{"func-struct", onRequest, play[K](scenario.FuncStruct)},
		{"save", onRequest, play[K](scenario.Save)},
		{"save-load", onRequest, play[K](scenario.SaveLoad)},
		{"save-structs", onRequest, play[K](scenario.SaveStructs)},
		{"save-wait", onRequest, play[K](scenario.SaveWait)},
		{"save-spilled", needsBudget, play[K](scenario.SaveSpilled)},
	}
}

// WorkloadNames lists the workloads in the order in which they run.
func WorkloadNames() []string {
	var names []string
	for _, w := range workloads[uint64]() {
		names = append(names, w.name)
	}
	return names
}

// play makes a workload of a scenario.
func play[K any](run func(*scenario.Stage) error) func(*bench[K], string) error {
	return func(b *bench[K], name string) error {
		if err := b.dropShared(); err != nil { // so that each collection is short
			return err
		}
		return run(&scenario.Stage{
			Context: b.ctx, Runner: b.runner, Section: &b.section,
			Name: name, Count: b.Count, Ops: b.Ops, Seed: b.Seed, Config: b.Config,
		})
	}
}
