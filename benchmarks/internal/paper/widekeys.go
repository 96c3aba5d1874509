package paper

import (
	"bytes"
	"encoding/binary"

	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
	"github.com/fpbtree/fpbtree/index"
)

type wideKey = [20]byte

type wideEntry struct {
	key   wideKey
	value uint32
}

const wideEntryBytes = 24

// widen makes 20-byte keys that sort as the given ones do.
func widen(keys []uint32) []wideEntry {
	entries := make([]wideEntry, len(keys))
	for i, key := range keys {
		entries[i].value = key
		binary.BigEndian.PutUint32(entries[i].key[:], key)
		binary.BigEndian.PutUint64(entries[i].key[4:], keygen.Mix(uint64(key)))
		binary.BigEndian.PutUint64(entries[i].key[12:], keygen.Mix(^uint64(key)))
	}
	return entries
}

// wideKeys repeats the main experiments with 20-byte keys. The baselines hold only
// 4-byte keys, so a B-tree whose node is one sorted page stands in for the disk-optimised tree.
func (s *study) wideKeys() {
	keys := keygen.Ints[uint32](keygen.Random, s.scaled(usualKeys), s.Seed)
	ours, err := index.Open(index.Options[wideKey, uint32]{Tuning: index.Tuning{GroupBytes: usualPageBytes}})
	if !s.ok(err) {
		return
	}
	paged := btree.NewBTreeGOptions(func(a, b wideEntry) bool { return bytes.Compare(a.key[:], b.key[:]) < 0 },
		btree.Options{Degree: usualPageBytes / wideEntryBytes / 2, NoLocks: true})
	for _, e := range widen(keys) {
		ours.Set(e.key, e.value)
		paged.Load(e)
	}
	// Each side returns a sum of values. Round r works on input(r).
	race := func(experiment string, unit report.Unit, opsEach int, input func(round int) []wideEntry, sides ...func(wideEntry) uint32) {
		var trials []measure.Trial
		for i, name := range []string{"cache-first", "sorted-pages"} {
			trials = append(trials, measure.Trial{Name: name, Run: func(round int) (measure.Sample, error) {
				entries, side := input(round), sides[i]
				return measure.Time(len(entries)*opsEach, func() (answer measure.Answer) {
					for _, e := range entries {
						answer += measure.Answer(side(e))
					}
					return answer
				}), nil
			}})
		}
		s.race(rowName(experiment+"-20B", len(keys), usualPageBytes), unit, "similar to 4-byte keys", trials)
	}

	race("search", report.NsPerOp, 1, func(int) []wideEntry { return widen(s.probes(keys)) },
		func(e wideEntry) uint32 { value, _ := ours.Get(e.key); return value },
		func(e wideEntry) uint32 { found, _ := paged.Get(e); return found.value })

	length := len(keys) / 3
	starts := widen(tune.Probes(keys[:len(keys)-length], max(100/s.Runner.Rounds, 1), s.Seed))
	race("scan", report.NsPerEntry, length, func(int) []wideEntry { return starts },
		func(start wideEntry) (sum uint32) {
			left := length
			for _, value := range ours.From(start.key).All() {
				sum, left = sum+value, left-1
				if left == 0 {
					break
				}
			}
			return sum
		},
		func(start wideEntry) (sum uint32) {
			left := length
			paged.Ascend(start, func(e wideEntry) bool { sum, left = sum+e.value, left-1; return left > 0 })
			return sum
		})

	// Each round deletes keys of its own, and the inserts put them back.
	updates := widen(keygen.Shuffled(keys, s.Seed)[:len(keys)/10])
	share := func(round int) []wideEntry {
		n := len(updates) / s.Runner.Rounds
		return updates[round*n:][:n]
	}
	race("delete", report.NsPerOp, 1, share,
		func(e wideEntry) uint32 { old, _ := ours.Delete(e.key); return old },
		func(e wideEntry) uint32 { old, _ := paged.Delete(e); return old.value })
	race("insert", report.NsPerOp, 1, share,
		func(e wideEntry) uint32 { ours.Set(e.key, e.value); return uint32(ours.Len()) },
		func(e wideEntry) uint32 { paged.Set(e); return uint32(paged.Len()) })
}
