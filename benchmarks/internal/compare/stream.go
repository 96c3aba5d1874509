package compare

import (
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// A stream is a whole life of a store, on keys that are computed as they are needed.
type stream struct {
	Count, Lookups, Writes int
	LoadBatch              int
	Seed                   uint64
}

// streamBatch keeps the stream's own memory small beside any budget.
const streamBatch = contender.RandomWritesPerTx

// entry returns the ith entry in key order, which is even, or with odd set the absent one after it.
func (s stream) entry(i int, odd uint64) contender.Entry[uint64] {
	scattered := keygen.Mix(s.Seed + uint64(i))
	return contender.Entry[uint64]{Key: uint64(i)<<24 | scattered>>41<<1 | odd, Value: scattered}
}

// run loads the store, adds random keys, looks others up, and scans it all.
func (s stream) run(store contender.Store[uint64]) (answer measure.Answer) {
	rng := keygen.NewRand(s.Seed, 0)
	inBatches(s.Count, s.LoadBatch, func(i int) contender.Entry[uint64] { return s.entry(i, 0) }, store.Load)
	inBatches(s.Writes, streamBatch, func(int) contender.Entry[uint64] { return s.entry(rng.IntN(s.Count), 1) }, store.Set)
	inBatches(s.Lookups, streamBatch, func(int) uint64 { return s.entry(rng.IntN(s.Count), 0).Key },
		func(keys []uint64) { answer += store.Get(keys) })
	return answer + store.Scan()
}

// inBatches gives use the first n items, through one buffer of the given size.
func inBatches[T any](n, size int, item func(i int) T, use func([]T)) {
	batch := make([]T, 0, size)
	for i := range n {
		if batch = append(batch, item(i)); len(batch) == size || i == n-1 {
			use(batch)
			batch = batch[:0]
		}
	}
}
