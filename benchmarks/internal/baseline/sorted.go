package baseline

// A sortedArray is the page of a disk-optimised B+-tree:
//
//	| header | keys ... | values ... |
//
// A search is binary over the whole page, and an update shifts half of it.
type sortedArray struct{ keysAt, slots int }

func newSortedArray(pageWords, keysAt int) *sortedArray {
	return &sortedArray{keysAt: keysAt, slots: (pageWords - keysAt) / 2}
}

func (a *sortedArray) capacity() int { return a.slots }

func (a *sortedArray) entries(p page) run {
	n := p.len()
	return run{p[a.keysAt:][:n:a.slots], p[a.keysAt+a.slots:][:n:a.slots]}
}

func (a *sortedArray) load(p page, entries run) {
	p.setLen(len(entries.keys))
	r := a.entries(p)
	copy(r.keys, entries.keys)
	copy(r.values, entries.values)
}

func (a *sortedArray) floor(p page, key uint32) (k, value uint32, ok bool) {
	r := a.entries(p)
	return r.floor(search(r.keys, key))
}

func (a *sortedArray) insert(p page, key, value uint32) outcome {
	return a.insertAt(p, search(a.entries(p).keys, key), key, value)
}

func (a *sortedArray) insertAt(p page, rank int, key, value uint32) outcome {
	result := a.entries(p).put(rank, key, value)
	if result == added {
		p.setLen(p.len() + 1)
	}
	return result
}

func (a *sortedArray) remove(p page, key uint32) bool {
	return a.removeAt(p, search(a.entries(p).keys, key), key)
}

func (a *sortedArray) removeAt(p page, rank int, key uint32) bool {
	found := a.entries(p).drop(rank, key)
	if found {
		p.setLen(p.len() - 1)
	}
	return found
}

func (a *sortedArray) runOf(page, uint32) int { return 0 }

func (a *sortedArray) run(p page, i int, _ page) (run, bool) { return a.entries(p), i == 0 }
