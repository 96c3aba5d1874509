package baseline

// A microIndex is a sortedArray under an index of the first key of each stretch of a few lines:
//
//	| header | first keys | keys ... | values ... |
//
// A search fetches the index, then one stretch. An update still shifts half
// the page, and must then redo the index from that point on.
type microIndex struct {
	*sortedArray
	stretch int // entries under each key of the index
}

// newMicroIndex makes the two fetches of a search equally wide, which makes their sum least.
func newMicroIndex(pageWords int) *microIndex {
	for lines := 1; ; lines++ {
		stretch := lines * lineWords
		indexLines := ceilDiv(pageHeaderWords+ceilDiv(pageWords/2, stretch), lineWords)
		if indexLines <= 2*lines {
			return &microIndex{newSortedArray(pageWords, indexLines*lineWords), stretch}
		}
	}
}

func (m *microIndex) firstKeys(p page) []uint32 {
	return p[pageHeaderWords:][:ceilDiv(p.len(), m.stretch)]
}

// reindex redoes the index for the entries from the given one on.
func (m *microIndex) reindex(p page, from int) {
	first, keys := m.firstKeys(p), m.entries(p).keys
	for i := from / m.stretch; i < len(first); i++ {
		first[i] = keys[i*m.stretch]
	}
}

// rank counts the page's keys <= key.
func (m *microIndex) rank(p page, key uint32) int {
	prefetch(p[:m.keysAt])
	from := max(searchFetched(m.firstKeys(p), key)-1, 0) * m.stretch
	r := m.entries(p).slice(from, min(from+m.stretch, p.len()))
	prefetch(r.keys)
	prefetch(r.values)
	return from + searchFetched(r.keys, key)
}

func (m *microIndex) load(p page, entries run) {
	m.sortedArray.load(p, entries)
	m.reindex(p, 0)
}

func (m *microIndex) floor(p page, key uint32) (k, value uint32, ok bool) {
	rank := m.rank(p, key)
	return m.entries(p).floor(rank)
}

func (m *microIndex) insert(p page, key, value uint32) outcome {
	rank := m.rank(p, key)
	result := m.insertAt(p, rank, key, value)
	if result == added {
		m.reindex(p, rank)
	}
	return result
}

func (m *microIndex) remove(p page, key uint32) bool {
	rank := m.rank(p, key)
	found := m.removeAt(p, rank, key)
	if found {
		m.reindex(p, rank-1)
	}
	return found
}
