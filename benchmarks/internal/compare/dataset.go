package compare

import (
	"math/rand/v2"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
)

// A dataset is the entries of one map, or those of each map of a crowd in turn.
type dataset[K any] struct {
	keyType  contender.KeyType[K]
	keysEach int
	sorted   []contender.Entry[K]
	shuffled []contender.Entry[K] // with key bytes that lie in memory in this order
}

// newDataset takes the ascending keys of each map.
func newDataset[K any](keyType contender.KeyType[K], maps [][]K, seed uint64) dataset[K] {
	d := dataset[K]{keyType: keyType, keysEach: len(maps[0])}
	for i, key := range slices.Concat(maps...) {
		// Each key has its own value, so that the value vouches for the key in an answer.
		d.sorted = append(d.sorted, contender.Entry[K]{Key: key, Value: keygen.Mix(uint64(i))})
	}
	d.shuffled = d.shuffle(keygen.NewRand(seed, 1))
	return d
}

// copies replaces each key with a copy. A peer could otherwise find a string
// equal by its address, or warm in the cache.
func (d dataset[K]) copies(entries []contender.Entry[K]) []contender.Entry[K] {
	for i := range entries {
		entries[i].Key = d.keyType.Copy(entries[i].Key)
	}
	return entries
}

// shuffle returns copies of each map's entries in a random order.
func (d dataset[K]) shuffle(rng *rand.Rand) []contender.Entry[K] {
	entries := slices.Clone(d.sorted)
	for own := range slices.Chunk(entries, d.keysEach) {
		rng.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
	}
	return d.copies(entries)
}

// draw returns copies of n random entries; for a crowd, of enough to deal out evenly.
func (d dataset[K]) draw(rng *rand.Rand, n int) []contender.Entry[K] {
	if len(d.sorted) > d.keysEach {
		n = max(n/len(d.sorted), 1) * len(d.sorted)
	}
	drawn := make([]contender.Entry[K], n)
	for i := range drawn {
		first := (i - i%d.keysEach) % len(d.sorted)
		drawn[i] = d.sorted[first+rng.IntN(d.keysEach)]
	}
	return d.copies(drawn)
}
