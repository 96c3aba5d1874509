package spill

import (
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/osmem"
)

// hugePager gets huge pages for groups on the Go heap; the runtime asks for none. The
// groups stay separate allocations, so the collector frees each on its own.
type hugePager struct {
	page   uintptr // the huge page that the last group lay in
	filled int     // bytes of consecutive groups allocated in that page
}

// add records a new group, and asks for a huge page once a large table is filling one.
func (h *hugePager) add(address *byte, size int, tableBytes int64) {
	// Once this much of a page has gone to consecutive groups, the rest is likely to.
	const threshold = osmem.HugePageBytes / 16
	if tableBytes < hugeAfter {
		return
	}
	if page := uintptr(unsafe.Pointer(address)) &^ (osmem.HugePageBytes - 1); page != h.page {
		*h = hugePager{page: page}
	}
	if h.filled < threshold && h.filled+size >= threshold {
		osmem.MakeHuge(h.page)
	}
	h.filled = min(h.filled+size, threshold)
}
