package paper

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
)

const (
	usualPageBytes = 16 << 10
	usualKeys      = 3_000_000

	publishedSearch = "1.09–1.77×; 1.25× or more from 1M"
	publishedSpace  = "disk-first < +9%, cache-first ≤ +36%"
)

var (
	pageSizes = []int{4 << 10, 8 << 10, 16 << 10, 32 << 10}
	pages     = report.Unit{Name: "pages"}
)

func (s *study) fractal() {
	s.section.Title = "Fractal prefetching B+-trees (Chen, Gibbons, Mowry and Valentin, SIGMOD 2002)"
	s.notef("Each structure against the disk-optimised B+-tree, which is what the published column gives:")
	s.searchesBySize()
	keys := keygen.Ints[uint32](keygen.Random, s.scaled(usualKeys), s.Seed)
	for _, pageBytes := range pageSizes {
		s.operations(keys, pageBytes)
	}
	s.matureTrees(keys)
	s.wideKeys()
	s.computedWidths(keys)
	s.scanFromDisk()
	s.section.Notes = append(s.section.Notes,
		"The published times come from a simulator. A processor that runs ahead past branches, prefetches sequential",
		"lines unasked and moves memory by vectors hides much of the baseline's cost in scans and updates.",
		"Cache-first is this map, with groups as its pages. It also interpolates, keeps counts for Rank, merges on",
		"delete and lets a loop change it; the other three do none of that. Keys and values take 4 bytes each.",
		"With 20-byte keys the baseline is tidwall/btree with nodes the size of a page, which calls a comparator.",
		"Pages read are pages visited, with no buffer pool; here one more level adds a third or a half.")
}

func (s *study) probes(keys []uint32) []uint32 { return tune.Probes(keys, s.scaled(lookups), s.Seed) }

func rowName(experiment string, keys, pageBytes int) string {
	return fmt.Sprintf("%s/n=%d/page=%dKiB", experiment, keys, pageBytes>>10)
}

// race times the four structures, and notes how much faster than the baseline each is.
func (s *study) race(name string, unit report.Unit, published string, trials []measure.Trial) {
	row := s.time(s.Runner, report.Row{Name: name, Unit: unit, Published: published}, trials)
	s.noteAgainstBaseline(row, func(ratio float64) string { return report.Number(1/ratio) + "×" })
}

// countPages adds a count for the four structures, and notes how far each is above the baseline.
func (s *study) countPages(name, published string, f forest, count func(structure) float64) {
	row := report.Row{Name: name, Unit: pages, Series: f.counted(count), Published: published}
	s.add(row)
	s.noteAgainstBaseline(row, func(ratio float64) string { return fmt.Sprintf("%+.0f%%", 100*(ratio-1)) })
}

func (s *study) noteAgainstBaseline(row report.Row, describe func(ratio float64) string) {
	const baselineAt = 1
	var figures []string
	for i, series := range row.Series {
		if i != baselineAt {
			ratio, _ := series.Over(row.Series[baselineAt])
			figures = append(figures, fmt.Sprintf("%s %6s", series.Name, describe(ratio)))
		}
	}
	s.notef("  %-40s %s; published %s", row.Name, strings.Join(figures, ", "), row.Published)
}

func pagesUsed(tree structure) float64 { return float64(tree.Pages()) }

func (s *study) searchesBySize() {
	const countedSearches = 2000
	var keys []uint32
	var f forest
	for _, n := range slices.Compact([]int{s.scaled(100_000), s.scaled(1_000_000), s.scaled(10_000_000)}) {
		keys = keygen.Ints[uint32](keygen.Random, n, s.Seed)
		f = s.plant(designs(), keys, usualPageBytes, 1)
		s.race(rowName("search", n, usualPageBytes), report.NsPerOp, publishedSearch, f.searches(s.probes(keys)))
	}
	probes := tune.Probes(keys, countedSearches, s.Seed)
	s.countPages(rowName("pages-read", len(keys), usualPageBytes), "disk-first < +3%, cache-first ≤ +25%", f,
		func(tree structure) float64 { return countedSearches * mean(probes, tree.pagesRead) })
	s.countPages(rowName("pages-used", len(keys), usualPageBytes), publishedSpace, f, pagesUsed)
}

// operations measures searches, scans, inserts and deletes at one page size.
func (s *study) operations(keys []uint32, pageBytes int) {
	name := func(experiment string) string { return rowName(experiment, len(keys), pageBytes) }
	f := s.plant(designs(), keys, pageBytes, 1)
	s.race(name("search-full"), report.NsPerOp, publishedSearch, f.searches(s.probes(keys)))

	s.scans(name("scan"), "disk-first 3.5–4.2×, cache-first 3.0–3.5×", f, keys)

	// So few updates barely change how full the pages are.
	updates := keygen.Shuffled(keys, s.Seed)[:len(keys)/50]
	absent := make([]uint32, len(updates))
	for i, key := range updates {
		absent[i] = key + 1
	}
	s.race(name("insert"), report.NsPerOp, "fpB-trees up to 35×; micro-indexing none",
		updateTrials(keys, pageBytes, 0.7, absent, structure.set))
	s.race(name("delete"), report.NsPerOp, "up to 20×", updateTrials(keys, pageBytes, 1, updates, structure.remove))
}

// scans times range scans of a third of the keys.
func (s *study) scans(name, published string, f forest, keys []uint32) {
	// The paper's 100 scans are shared among the rounds.
	length := len(keys) / 3
	starts := tune.Probes(keys[:len(keys)-length], max(100/s.Runner.Rounds, 1), s.Seed)
	s.race(name, report.NsPerEntry, published,
		f.timed(len(starts)*length, func(tree structure) (answer measure.Answer) {
			for _, start := range starts {
				answer = answer.With(tree.sum(start, length))
			}
			return answer
		}))
}

// updateTrials time an update of each key in a newly loaded tree.
func updateTrials(loaded []uint32, pageBytes int, fill float64, keys []uint32, update func(structure, uint32)) []measure.Trial {
	var trials []measure.Trial
	for _, d := range designs() {
		trials = append(trials, measure.Trial{Name: d.name, Run: func(int) (measure.Sample, error) {
			tree, err := d.load(loaded, pageBytes, fill)
			if err != nil {
				return measure.Sample{}, err
			}
			runtime.GC()
			sample := measure.Time(len(keys), func() measure.Answer {
				for _, key := range keys {
					update(tree, key)
				}
				return measure.Answer(tree.Len())
			})
			sample.Answer = sample.Answer.With(tree.sum(0, tree.Len()))
			return sample, nil
		}})
	}
	return trials
}

// splitForAging returns a tenth of the keys to load, and the rest to insert in random order.
func splitForAging(keys []uint32, seed uint64) (loaded, inserted []uint32) {
	shuffled := keygen.Shuffled(keys, seed)
	loaded, inserted = shuffled[:len(keys)/10], shuffled[len(keys)/10:]
	slices.Sort(loaded)
	return loaded, inserted
}

func (s *study) matureTrees(keys []uint32) {
	name := func(experiment string) string { return rowName(experiment, len(keys), usualPageBytes) }
	f := s.plant(designs(), keys, usualPageBytes, 0.7)
	s.race(name("search-70%"), report.NsPerOp, "similar to full trees", f.searches(s.probes(keys)))

	loaded, inserted := splitForAging(keys, s.Seed)
	f = s.plant(designs(), loaded, usualPageBytes, 1)
	for _, tree := range f {
		s.Runner.Progress.Show("inserting %d keys: %s", len(inserted), tree.name)
		for _, key := range inserted {
			tree.set(key)
		}
	}
	s.race(name("search-mature"), report.NsPerOp, "similar to full trees", f.searches(s.probes(keys)))
	s.scans(name("scan-mature"), "similar to full trees", f, keys)
	s.countPages(name("pages-mature"), publishedSpace, f, pagesUsed)
}
