package paper

import (
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
	"github.com/fpbtree/fpbtree/index"
)

var (
	switchVariants = []tune.Variant{
		{Name: "default"},
		{Name: "NoInterpolation", Tuning: index.Tuning{NoInterpolation: true}},
		{Name: "NoPrefetch", Tuning: index.Tuning{NoPrefetch: true}},
		{Name: "NodeLines=4", Tuning: index.Tuning{NodeLines: 4}},
		{Name: "GroupBytes=64KiB", Tuning: index.Tuning{GroupBytes: 64 << 10}},
	}
	stringVariants = append(slices.Clone(switchVariants), tune.Variant{Name: "NoPrefixSkip", Tuning: index.Tuning{NoPrefixSkip: true}})
	fillVariants   = []tune.Variant{
		{Name: "default"},
		{Name: "LoadFill=1", Tuning: index.Tuning{LoadFill: 1}},
		{Name: "LoadFill=0.7", Tuning: index.Tuning{LoadFill: 0.7}},
		{Name: "LoadFill=0.5", Tuning: index.Tuning{LoadFill: 0.5}},
	}
)

func (s *study) switches() {
	s.section.Title = "What each field of Tuning is worth"
	numbers := keygen.Ints[uint64](keygen.Random, s.scaled(2_000_000), s.Seed)
	paths := keygen.Paths(s.scaled(500_000), s.Seed)
	flipSwitches(s, contender.Uint64, numbers, switchVariants)
	flipSwitches(s, contender.String, paths, stringVariants)
	s.loadFills(numbers)
	s.notef("%d random uint64 keys and %d paths, inserted in random order; the loaded rows follow SetAll.", len(numbers), len(paths))
	s.notef("The advantage is what the default gains over that setting. 'fpbench tune' sweeps the two sizes.")
}

func flipSwitches[K any](s *study, keyType contender.KeyType[K], keys []K, variants []tune.Variant) {
	entries, probes := keygen.Shuffled(tune.Entries(keys), s.Seed), tune.Probes(keys, s.scaled(lookups), s.Seed)
	maps, err := tune.Build(keyType, variants, func(m tune.Map[K]) {
		if s.ok(nil) {
			s.Runner.Progress.Show("inserting %d keys: %s", len(keys), m.Name)
			m.Set(entries)
		}
	})
	if !s.ok(err) {
		return
	}
	row := func(experiment string, unit report.Unit) report.Row {
		return report.Row{Name: experiment + "/key=" + keyType.Name, Unit: unit}
	}
	s.time(s.Runner, row("get", report.NsPerOp), maps.Gets(probes))
	s.time(s.Runner, row("get-many", report.NsPerOp), maps.Timed(len(probes), func(m tune.Map[K]) measure.Answer { return m.GetMany(probes) }))
	s.time(s.Runner, row("scan", report.NsPerEntry), maps.Scans())
	churned := len(keys) / 20
	s.time(s.Runner, row("delete-and-set", report.NsPerOp), maps.Timed(2*churned, func(m tune.Map[K]) measure.Answer {
		for _, entry := range entries[:churned] {
			m.Map.Delete(entry.Key)
		}
		m.Set(entries[:churned])
		return measure.Answer(m.Map.Len())
	}))
}

// loadFills shows the trade in LoadFill: memory against the cost of the first inserts.
func (s *study) loadFills(keys []uint64) {
	entries := tune.Entries(keys)
	load := func(m tune.Map[uint64]) { m.Load(entries) }
	maps, err := tune.Build(contender.Uint64, fillVariants, load)
	if !s.ok(err) {
		return
	}
	s.add(report.Row{Name: "loaded/memory", Unit: report.BytesPerEntry, Series: maps.Counted(tune.BytesPerEntry)})
	s.time(s.Runner, report.Row{Name: "loaded/get", Unit: report.NsPerOp}, maps.Gets(tune.Probes(keys, s.scaled(lookups), s.Seed)))
	added := tune.Entries(tune.Probes(keys, len(keys)/50, s.Seed))
	for i := range added {
		added[i].Key++
	}
	s.time(s.Runner, report.Row{Name: "loaded/set", Unit: report.NsPerOp},
		tune.Inserts(contender.Uint64, fillVariants, len(added), load, func(m tune.Map[uint64]) { m.Set(added) }))
}
