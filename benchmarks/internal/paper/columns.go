package paper

import (
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
	"github.com/fpbtree/fpbtree/index"
)

// The keys of the multi-column indexes. Row sets equal addresses apart, as the
// row's position does in a PostgreSQL index.
type (
	address struct {
		County, City, Locality string
		Row                    uint32
	}
	collatedAddress struct {
		County         string `index:"collate=en-US"`
		City, Locality string
		Row            uint32
	}
	addressAfterNull struct {
		Null *string
		Rest address
	}
)

var prefixVariants = []tune.Variant{
	{Name: "prefix-skip"},
	{Name: "no-prefix-skip", Tuning: index.Tuning{NoPrefixSkip: true}},
}

// savings are the percentages of time saved in PostgreSQL.
type savings struct{ insert, rebuild float64 }

func (s *study) columns() {
	s.section.Title = "Attribute iteration and dynamic prefix truncation (van de Meent, pgsql-hackers)"
	n := s.scaled(200_000)
	s.notef("%d generated rows, against 25.7M of the UK land registry. The change in time, ours and (published):", n)
	rows := keygen.Shuffled(keygen.Rows(n, s.Seed), s.Seed)
	at := func(i int) address { return address{rows[i][0], rows[i][1], rows[i][3], uint32(i)} }
	buildIndex(s, "unique", savings{2.0, -0.6}, n, func(i int) string {
		return fmt.Sprintf("%016X%016X", keygen.Mix(s.Seed+uint64(i)), keygen.Mix(^uint64(i)))
	})
	buildIndex(s, "address", savings{4.6, 6.1}, n, at)
	buildIndex(s, "collated", savings{5.7, 9.6}, n, func(i int) collatedAddress { return collatedAddress(at(i)) })
	buildIndex(s, "after-null", savings{3.6, 8.3}, n, func(i int) addressAfterNull { return addressAfterNull{Rest: at(i)} })
	s.section.Notes = append(s.section.Notes,
		"An address is (county, city, locality). The published figures are for two changes together. Here only",
		"truncation can be turned off: columns are encoded once, so no comparison iterates over attributes or",
		"collates. A rebuild is SetAll of the sorted rows, which searches for nothing, so it has little to gain.")
}

// buildIndex measures the index whose ith row has the given key.
func buildIndex[K any](s *study, name string, published savings, n int, key func(i int) K) {
	if !s.ok(nil) {
		return
	}
	keyType, keys := contender.KeyType[K]{Name: name}, make([]K, n)
	for i := range keys {
		keys[i] = key(i)
	}
	entries := tune.Entries(keys)
	insertAll := func(m tune.Map[K]) { m.Set(entries) }
	maps, err := tune.Build(keyType, prefixVariants, insertAll)
	if !s.ok(err) {
		return
	}
	s.add(report.Row{
		Name: "compared/index=" + name, Unit: report.Unit{Name: "B/op"},
		Series: maps.Counted(meanTrace(tune.Probes(keys, s.scaled(lookups/10), s.Seed), func(t index.Trace) int { return t.BytesCompared })),
	})
	sorted := make([]contender.Entry[K], 0, n)
	for position := range maps[0].Map.Values() {
		sorted = append(sorted, entries[position])
	}
	timeRow := func(experiment string, saved float64, fill func(tune.Map[K])) string {
		row := s.time(s.Runner, report.Row{Name: experiment + "/index=" + name, Unit: report.NsPerOp, Published: fmt.Sprintf("%+.1f%%", -saved)},
			tune.Inserts(keyType, prefixVariants, n, func(tune.Map[K]) {}, fill))
		return fmt.Sprintf("%s %6s (%s)", experiment, change(row.Series), row.Published)
	}
	s.notef("  %-10s %s, %s", name, timeRow("insert", published.insert, insertAll),
		timeRow("rebuild", published.rebuild, func(m tune.Map[K]) { m.Load(sorted) }))
}
