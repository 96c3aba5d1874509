// Package baseline has the three structures that Chen, Gibbons, Mowry and
// Valentin set beside the cache-first fpB+-tree in "Fractal prefetching
// B+-trees" (SIGMOD 2002), for 4-byte keys and values.
//
// All three are one B+-tree of pages, and differ only in how a page lays out
// its entries. Deletion is lazy, as in most database systems: pages never merge.
package baseline

import (
	"fmt"
	"iter"
	"slices"
)

// A Kind is one of the three structures.
type Kind string

// The structures.
const (
	DiskOptimised Kind = "disk-optimised" // a page is one sorted array
	MicroIndexed  Kind = "micro-indexing" // the same, under an array of every so many keys
	DiskFirst     Kind = "disk-first"     // a page is a small tree of nodes a few lines wide
)

// Kinds lists the structures, the plainest first.
var Kinds = []Kind{DiskOptimised, MicroIndexed, DiskFirst}

// An outcome is what became of an insert into a page.
type outcome int

const (
	added outcome = iota
	replaced
	full // the page is unchanged
)

// A layout arranges sorted entries in a page, as a sequence of runs.
type layout interface {
	capacity() int
	// load replaces the page's entries.
	load(p page, entries run)
	// floor returns the entry with the greatest key <= key. Once the page has
	// had a removal, it may miss any entry but that of key itself.
	floor(p page, key uint32) (k, value uint32, ok bool)
	insert(p page, key, value uint32) outcome
	remove(p page, key uint32) bool
	// runOf returns the number of the run that would hold key.
	runOf(p page, key uint32) int
	// run returns the ith run, if there is one. A scan passes the page that it will read next.
	run(p page, i int, next page) (run, bool)
}

// A Tree maps uint32 to uint32. The values of an inner page are its children,
// each under the least key that it may hold.
type Tree struct {
	layout layout
	pool   pool
	root   pageID
	height int
	len    int
	spare  run // the entries of a page that is splitting
}

// New returns an empty tree. pageBytes is a power of two from 512 to 64 KiB.
func New(kind Kind, pageBytes int) (*Tree, error) {
	if pageBytes < 512 || pageBytes > 64<<10 || pageBytes&(pageBytes-1) != 0 {
		return nil, fmt.Errorf("a page of %d bytes: want a power of two from 512 to 65536", pageBytes)
	}
	words := pageBytes / wordBytes
	t := &Tree{pool: newPool(words), height: 1}
	switch kind {
	case DiskOptimised:
		t.layout = newSortedArray(words, pageHeaderWords)
	case MicroIndexed:
		t.layout = newMicroIndex(words)
	case DiskFirst:
		t.layout = newInPageTree(words)
	default:
		return nil, fmt.Errorf("no structure %q: want one of %q", kind, Kinds)
	}
	t.root = t.newPage(run{})
	return t, nil
}

// Load replaces the tree's entries with keys, which ascend, and their values.
// It leaves each page the fraction fill of its capacity, from 0.5 to 1.
func (t *Tree) Load(keys, values []uint32, fill float64) error {
	if len(keys) != len(values) || !(fill >= 0.5 && fill <= 1) {
		return fmt.Errorf("%d keys, %d values and a fill of %v: want a value for each key and a fill from 0.5 to 1", len(keys), len(values), fill)
	}
	for i := 1; i < len(keys); i++ {
		if keys[i] <= keys[i-1] {
			return fmt.Errorf("key %d, at position %d, does not ascend from %d", keys[i], i, keys[i-1])
		}
	}
	t.pool, t.len, t.height = newPool(t.pool.pageWords), len(keys), 1
	perPage := int(fill * float64(t.layout.capacity()))
	level := t.loadLevel(run{keys, values}, perPage)
	for ; len(level.keys) > 1; t.height++ {
		level = t.loadLevel(level, perPage)
	}
	t.root = pageID(level.values[0])
	return nil
}

// loadLevel fills a row of linked pages and returns the entries of the level above.
func (t *Tree) loadLevel(entries run, perPage int) (above run) {
	last := t.newPage(entries.slice(0, min(perPage, len(entries.keys))))
	above = run{[]uint32{0}, []uint32{uint32(last)}}
	for i := perPage; i < len(entries.keys); i += perPage {
		id := t.newPage(entries.slice(i, min(i+perPage, len(entries.keys))))
		t.pool.page(last).setNext(id)
		above.keys, above.values, last = append(above.keys, entries.keys[i]), append(above.values, uint32(id)), id
	}
	return above
}

func (t *Tree) newPage(entries run) pageID {
	id := t.pool.allocate()
	t.pool.page(id).setNext(noPage)
	t.layout.load(t.pool.page(id), entries)
	return id
}

// Len returns the number of entries.
func (t *Tree) Len() int { return t.len }

// Pages returns the number of pages in use.
func (t *Tree) Pages() int { return t.pool.used }

// Height returns the number of pages that a search reads.
func (t *Tree) Height() int { return t.height }

// descend returns the page on key's path at a level. Leaves are at level 1.
func (t *Tree) descend(key uint32, level int) page {
	p := t.pool.page(t.root)
	for range t.height - level {
		_, child, _ := t.layout.floor(p, key)
		p = t.pool.page(pageID(child))
	}
	return p
}

// Get returns key's value.
func (t *Tree) Get(key uint32) (uint32, bool) {
	if k, value, ok := t.layout.floor(t.descend(key, 1), key); ok && k == key {
		return value, true
	}
	return 0, false
}

// Set stores value under key, and reports whether it replaced another.
func (t *Tree) Set(key, value uint32) bool {
	if t.insert(key, value, 1) == replaced {
		return true
	}
	t.len++
	return false
}

// insert keeps no path: a split is rare enough to find its parent from the root.
func (t *Tree) insert(key, value uint32, level int) outcome {
	p := t.descend(key, level)
	if result := t.layout.insert(p, key, value); result != full {
		return result
	}
	t.spare = gather(t.layout, p, t.spare).with(key, value)
	n := len(t.spare.keys)
	separator := t.spare.keys[n/2]
	right := t.newPage(t.spare.slice(n/2, n))
	t.layout.load(p, t.spare.slice(0, n/2))
	t.pool.page(right).setNext(p.next())
	p.setNext(right)
	if level < t.height {
		return t.insert(separator, uint32(right), level+1)
	}
	t.root = t.newPage(run{[]uint32{0, separator}, []uint32{uint32(t.root), uint32(right)}})
	t.height++
	return added
}

// gather copies the page's entries into the storage of buffer.
func gather(l layout, p page, buffer run) run {
	all := buffer.slice(0, 0)
	for i := 0; ; i++ {
		r, ok := l.run(p, i, nil)
		if !ok {
			return all
		}
		all = run{append(all.keys, r.keys...), append(all.values, r.values...)}
	}
}

// Delete removes key, and reports whether it was there.
func (t *Tree) Delete(key uint32) bool {
	found := t.layout.remove(t.descend(key, 1), key)
	if found {
		t.len--
	}
	return found
}

// From yields the entries with keys >= least, in order. The loop must not change the tree.
func (t *Tree) From(least uint32) iter.Seq2[uint32, uint32] {
	return func(yield func(key, value uint32) bool) {
		s := scan{tree: t, page: t.descend(least, 1), least: least}
		s.nextRun = t.layout.runOf(s.page, least)
		for r, ok := s.advance(); ok; r, ok = s.advance() {
			values := r.values[:len(r.keys)]
			for i, key := range r.keys {
				if !yield(key, values[i]) {
					return
				}
			}
		}
	}
}

// A scan walks the runs of the leaves.
type scan struct {
	tree    *Tree
	page    page
	nextRun int
	least   uint32
}

func (s *scan) advance() (run, bool) {
	for s.page != nil {
		var next page
		if id := s.page.next(); id != noPage {
			next = s.tree.pool.page(id)
		}
		r, ok := s.tree.layout.run(s.page, s.nextRun, next)
		if !ok {
			s.page, s.nextRun = next, 0
			continue
		}
		s.nextRun++
		if len(r.keys) > 0 && r.keys[0] < s.least {
			first, _ := slices.BinarySearch(r.keys, s.least)
			r = r.slice(first, len(r.keys))
		}
		return r, true
	}
	return run{}, false
}
