package spill

import (
	"unsafe"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

// hugeAfter is the memory, in bytes, from which a table asks for huge pages.
const hugeAfter = 4 << 20

// hugePager gets huge pages for groups on the Go heap; the runtime asks for none. The
// groups stay separate allocations, so the collector frees each on its own.
type hugePager struct {
	page   uintptr // the huge page that the last group lay in
	filled int     // bytes of consecutive groups allocated in that page
}

// askForHugePage records a new group, and asks once a large table is filling a huge page.
func (h *heap) askForHugePage(g Group, address *byte, size int) {
	// Once this much of a page has gone to consecutive groups, the rest is likely to.
	const threshold = osmem.HugePageBytes / 16
	groupsBefore := int64(g) - chunkGroups // one chunk, of the other kind, may be nearly empty
	if size != h.groupBytes || groupsBefore*int64(size) < hugeAfter {
		return
	}
	p := &h.huge
	if page := uintptr(unsafe.Pointer(address)) &^ (osmem.HugePageBytes - 1); page != p.page {
		*p = hugePager{page: page}
	}
	if p.filled < threshold && p.filled+size >= threshold {
		osmem.MakeHuge(p.page)
	}
	p.filled = min(p.filled+size, threshold)
}

// askForHugePage asks if the next new frame starts a huge page. That is resident
// whole, so room, which is what the budget has left, must cover it.
func (f *frames) askForHugePage(room int64) {
	startsPage := uintptr(unsafe.Pointer(&f.slabRest[0]))%osmem.HugePageBytes == 0 && len(f.slabRest) >= osmem.HugePageBytes
	if startsPage && f.bytes(f.inUse()) >= hugeAfter && room >= 2*osmem.HugePageBytes {
		osmem.MakeSlabHuge(f.slabRest[:osmem.HugePageBytes])
	}
}
