// Package keygen makes reproducible sets of distinct keys. Every generator
// returns them in ascending order; Shuffled puts them in a random one.
package keygen

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Dist is a way to spread integer keys.
type Dist string

// The distributions, from the most even to the least.
const (
	Dense     Dist = "dense"     // 1, 2, 3, …
	Gaps      Dist = "gaps"      // steps of 1 to 10, as after deletes
	Random    Dist = "random"    // uniform over the whole type
	Clustered Dist = "clustered" // runs of about 1,000 close keys, far apart
	Skewed    Dist = "skewed"    // u⁴ of the whole type, for uniform u
	Zipf      Dist = "zipf"      // steps with a heavy tail: mostly small, a few huge
)

// Dists lists every distribution.
var Dists = []Dist{Dense, Gaps, Random, Clustered, Skewed, Zipf}

const (
	widestGap     = 10
	clusterLength = 1000
	zipfExponent  = 1.2
)

// NewRand returns the generator for one stream of a seed. Streams are independent.
func NewRand(seed, stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(Mix(seed), Mix(stream)))
}

// Mix scatters the bits of x, one to one. It is SplitMix64's output function (Steele, Lea and Flood).
func Mix(x uint64) uint64 {
	x += 0x9E3779B97F4A7C15
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// Ints returns n distinct keys in ascending order. K must have at least n values above 0.
func Ints[K ~uint32 | ~uint64](dist Dist, n int, seed uint64) []K {
	if n == 0 {
		return nil
	}
	rng := NewRand(seed, 0)
	top := uint64(^K(0))
	room := top / uint64(n) // the mean step that still fits in K
	switch dist {
	case Dense:
		return stepped[K](n, func() uint64 { return 1 })
	case Gaps:
		return stepped[K](n, func() uint64 { return 1 + rng.Uint64N(min(widestGap, room)) })
	case Clustered:
		return stepped[K](n, clusterSteps(rng, room))
	case Zipf:
		steps := rand.NewZipf(rng, zipfExponent, 1, min(room-1, 1<<32))
		return stepped[K](n, func() uint64 { return 1 + steps.Uint64() })
	case Random:
		return drawn[K](n, func(limit uint64) uint64 { return rng.Uint64N(limit) })
	case Skewed:
		return drawn[K](n, func(limit uint64) uint64 {
			u := rng.Float64()
			return min(uint64(u*u*u*u*float64(limit)), limit)
		})
	}
	panic(fmt.Sprintf("keygen: unknown distribution %q", dist))
}

func stepped[K ~uint32 | ~uint64](n int, step func() uint64) []K {
	keys := make([]K, n)
	var key K
	for i := range keys {
		key += K(step())
		keys[i] = key
	}
	return keys
}

// clusterSteps takes short steps, and now and then a jump that spends the room which they saved.
func clusterSteps(rng *rand.Rand, room uint64) func() uint64 {
	var saved uint64
	return func() uint64 {
		saved += room
		step := 1 + rng.Uint64N(min(widestGap, room))
		if rng.IntN(clusterLength) == 0 {
			step, saved = 1+rng.Uint64N(saved), 0
			return step
		}
		saved -= step
		return step
	}
}

// drawn sorts n draws and moves each repeat up to the next free value, for which it leaves room.
func drawn[K ~uint32 | ~uint64](n int, draw func(limit uint64) uint64) []K {
	keys := make([]K, n)
	for i := range keys {
		keys[i] = K(draw(uint64(^K(0)) - uint64(n) + 1))
	}
	slices.Sort(keys)
	for i := 1; i < n; i++ {
		keys[i] = max(keys[i], keys[i-1]+1)
	}
	return keys
}

// Shuffled returns a copy of keys in a random order.
func Shuffled[K any](keys []K, seed uint64) []K {
	shuffled := slices.Clone(keys)
	NewRand(seed, 1).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	return shuffled
}

// Interleaved cuts keys into as many runs as there are streams, and takes a key from each run in turn.
func Interleaved[K any](keys []K, streams int) []K {
	length := (len(keys) + streams - 1) / streams
	mixed := make([]K, 0, len(keys))
	for step := range length {
		for i := step; i < len(keys); i += length {
			mixed = append(mixed, keys[i])
		}
	}
	return mixed
}

// Samples returns so many random samples of n keys, each in the order of keys.
// They share no key until the keys are used up.
func Samples[K any](keys []K, samples, n int, seed uint64) [][]K {
	result, rng := make([][]K, samples), NewRand(seed, 2)
	var unused []int
	for i := range result {
		if len(unused) < n {
			unused = rng.Perm(len(keys))
		}
		slices.Sort(unused[:n])
		for _, position := range unused[:n] {
			result[i] = append(result[i], keys[position])
		}
		unused = unused[n:]
	}
	return result
}
