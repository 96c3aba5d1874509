package table

import (
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
)

// A Pattern is a way to use a map: a column of the table.
type Pattern string

// The patterns.
const (
	Set       Pattern = "set"       // every key into an empty map, in random order
	Ascending Pattern = "ascending" // the same in key order
	Streams   Pattern = "streams"   // the same, as 50 series that append in turn
	Window    Pattern = "window"    // append a key, and PopMin
	Get       Pattern = "get"       // of stored keys
	Floor     Pattern = "floor"     // of absent keys
	First100  Pattern = "first100"
	Scan      Pattern = "scan"
	Cursor    Pattern = "cursor"
	Delete    Pattern = "delete" // a random half of the keys, and set them again
)

// Patterns lists the columns in order.
var Patterns = []Pattern{Set, Ascending, Streams, Window, Get, Floor, First100, Scan, Cursor, Delete}

const (
	streams    = 50
	maxOps     = 100_000 // lookups, or steps of the window, on one map in one timing
	scanPasses = 8       // a pass is so quick that one alone would be a noisy timing
)

// A job is one pattern's work on one map.
type job[K, V any] struct {
	ops int
	// prepare, if set, means that the job writes to a new map, which prepare fills
	// before the timing. Other jobs share a map that was filled in random order.
	prepare func(store[K, V])
	run     func(store[K, V]) seen[K, V]
	// lookUp, if set, is what run does with probes. Their answers are checked one by one.
	lookUp func(store[K, V], []entry[K, V]) seen[K, V]
	probes []entry[K, V]
}

// job returns the pattern's work on the map whose ids, in key order, are given.
func (k kind[K, V]) job(pattern Pattern, ids []uint64, seed uint64) job[K, V] {
	n, ops := len(ids), min(len(ids), maxOps)
	switch pattern {
	case Set:
		return fillJob(k.entries(keygen.Shuffled(ids, seed)), store[K, V].Set)
	case Ascending:
		return fillJob(k.entries(ids), store[K, V].SetAscending)
	case Streams:
		return fillJob(k.entries(keygen.Interleaved(ids, streams)), store[K, V].SetStreams)
	case Window:
		entries := k.entries(k.ascendingIDs(n+ops, seed))
		return job[K, V]{
			ops:     ops,
			prepare: func(s store[K, V]) { s.SetAscending(entries[:n]) },
			run:     func(s store[K, V]) seen[K, V] { return s.Slide(entries[n:]) },
		}
	case Get:
		return lookUpJob(k.entries(keygen.Shuffled(ids, seed)[:ops]), store[K, V].Get)
	case Floor:
		return lookUpJob(k.entries(randomIDs(ops, seed)), store[K, V].Floor)
	case First100:
		return listJob(scanPasses*max(ops/100, 1), 1, func(s store[K, V]) seen[K, V] { return s.First(100) })
	case Scan:
		return listJob(max(scanPasses*ops/n, 1), n, store[K, V].Scan)
	case Cursor:
		return listJob(max(scanPasses*ops/n, 1), n, store[K, V].Cursor)
	default:
		half := k.entries(keygen.Shuffled(ids, seed)[:(n+1)/2])
		return job[K, V]{ops: 2 * len(half), run: func(s store[K, V]) seen[K, V] {
			removed := s.Remove(half)
			s.Set(half)
			return removed
		}}
	}
}

func fillJob[K, V any](entries []entry[K, V], fill func(store[K, V], []entry[K, V])) job[K, V] {
	return job[K, V]{ops: len(entries), prepare: func(store[K, V]) {}, run: func(s store[K, V]) seen[K, V] {
		fill(s, entries)
		return seen[K, V]{}
	}}
}

func lookUpJob[K, V any](probes []entry[K, V], lookUp func(store[K, V], []entry[K, V]) seen[K, V]) job[K, V] {
	run := func(s store[K, V]) seen[K, V] { return lookUp(s, probes) }
	return job[K, V]{ops: len(probes), run: run, lookUp: lookUp, probes: probes}
}

func listJob[K, V any](passes, opsEach int, list func(store[K, V]) seen[K, V]) job[K, V] {
	return job[K, V]{ops: passes * opsEach, run: func(s store[K, V]) (listed seen[K, V]) {
		for range passes {
			listed = list(s)
		}
		return listed
	}}
}

// entries makes new keys and values, which share no memory with any in a map.
func (k kind[K, V]) entries(ids []uint64) []entry[K, V] {
	entries := make([]entry[K, V], len(ids))
	for i, id := range ids {
		entries[i] = entry[K, V]{k.key(id), k.value.make(id)}
	}
	return entries
}

func randomIDs(n int, seed uint64) []uint64 {
	ids, rng := make([]uint64, n), keygen.NewRand(seed, 0)
	for i := range ids {
		ids[i] = rng.Uint64()
	}
	return ids
}

// ascendingIDs returns the ids of n distinct keys, in the order of the keys.
func (k kind[K, V]) ascendingIDs(n int, seed uint64) []uint64 {
	type keyed struct {
		entry entry[K, V]
		id    uint64
	}
	all, rng := make([]keyed, 0, n), keygen.NewRand(seed, 0)
	for len(all) < n {
		for len(all) < n {
			id := rng.Uint64()
			all = append(all, keyed{entry[K, V]{key: k.key(id)}, id})
		}
		slices.SortFunc(all, func(a, b keyed) int {
			switch {
			case k.less(a.entry, b.entry):
				return -1
			case k.less(b.entry, a.entry):
				return 1
			}
			return 0
		})
		all = slices.CompactFunc(all, func(a, b keyed) bool { return !k.less(a.entry, b.entry) && !k.less(b.entry, a.entry) })
	}
	ids := make([]uint64, n)
	for i := range ids {
		ids[i] = all[i].id
	}
	return ids
}
