package osmem

import "sync"

// SlabBytes is the size of a slab.
const SlabBytes = 8 << 20

// spare slabs have given back their pages, but not their addresses. An idle
// cursor may still point into one, and if the Go heap later grew over it, as a
// 32-bit one can, the collector would follow that pointer.
var spare struct {
	sync.Mutex
	slabs [][]byte
}

// AllocSlab returns page-aligned addresses outside the Go heap. Commit each part before use.
func AllocSlab() ([]byte, error) {
	spare.Lock()
	defer spare.Unlock()
	last := len(spare.slabs) - 1
	if last < 0 {
		return Pages.Reserve(SlabBytes)
	}
	slab := spare.slabs[last]
	spare.slabs = spare.slabs[:last]
	return slab, nil
}

// FreeSlab gives a slab's pages to the OS, and its addresses to a later AllocSlab.
func FreeSlab(slab []byte) {
	Release(slab)
	spare.Lock()
	defer spare.Unlock()
	spare.slabs = append(spare.slabs, slab)
}
