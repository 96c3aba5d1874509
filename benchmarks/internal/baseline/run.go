package baseline

import "slices"

// A run is entries in key order. Keys lie apart from values, so that a search reads fewer lines.
type run struct{ keys, values []uint32 }

func (r run) slice(from, to int) run { return run{r.keys[from:to], r.values[from:to]} }

// with adds an entry for a key that r lacks.
func (r run) with(key, value uint32) run { return r.insertAt(search(r.keys, key), key, value) }

// insertAt works in place if r has the capacity.
func (r run) insertAt(i int, key, value uint32) run {
	return run{slices.Insert(r.keys, i, key), slices.Insert(r.values, i, value)}
}

// The next three methods take the result of a search for key.

func (r run) floor(rank int) (key, value uint32, ok bool) {
	if rank == 0 {
		return 0, 0, false
	}
	return r.keys[rank-1], r.values[rank-1], true
}

// put leaves it to the caller to count an added entry.
func (r run) put(rank int, key, value uint32) outcome {
	switch {
	case rank > 0 && r.keys[rank-1] == key:
		r.values[rank-1] = value
		return replaced
	case len(r.keys) == cap(r.keys):
		return full
	}
	r.insertAt(rank, key, value)
	return added
}

// drop leaves it to the caller to count a removed entry.
func (r run) drop(rank int, key uint32) bool {
	if rank == 0 || r.keys[rank-1] != key {
		return false
	}
	copy(r.keys[rank-1:], r.keys[rank:])
	copy(r.values[rank-1:], r.values[rank:])
	return true
}

// search counts the keys <= key. Its branches let the processor start on the
// next line before this one arrives, which suits keys that are not in the cache.
func search(keys []uint32, key uint32) int {
	low, high := 0, len(keys)
	for low < high {
		if middle := int(uint(low+high) / 2); keys[middle] <= key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// searchFetched is search without branches to mispredict, which suits keys that have been prefetched.
func searchFetched(keys []uint32, key uint32) int {
	if len(keys) == 0 {
		return 0
	}
	// atMost is all ones if keys[i] <= key, and otherwise 0.
	atMost := func(i int) int { return int((int64(keys[i]) - int64(key) - 1) >> 63) }
	low := 0
	for n := len(keys); n > 1; n -= n / 2 {
		low += n / 2 & atMost(low+n/2)
	}
	return low - atMost(low)
}
