package baseline

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/fpbtree/fpbtree/simd"
)

const (
	wordBytes = 4
	lineWords = 16 // the paper's lines are 64 bytes, as are those of most processors
	slabBytes = 2 << 20
)

// A page starts with its number of entries and its right sibling. The rest belongs to its layout.
type page []uint32

const pageHeaderWords = 2

func (p page) len() int          { return int(p[0]) }
func (p page) setLen(n int)      { p[0] = uint32(n) }
func (p page) next() pageID      { return pageID(p[1]) }
func (p page) setNext(id pageID) { p[1] = uint32(id) }

type pageID uint32

const noPage pageID = math.MaxUint32

// A pool hands out aligned pages from slabs. It asks for huge pages, as a
// large index.Map does, so that neither gains on the other through the TLB.
type pool struct {
	pageWords int
	slabShift int // log₂ of the pages in a slab
	slabs     [][]uint32
	used      int
}

func newPool(pageWords int) pool {
	return pool{pageWords: pageWords, slabShift: bits.TrailingZeros(uint(slabBytes / wordBytes / pageWords))}
}

func (p *pool) allocate() pageID {
	if p.used>>p.slabShift == len(p.slabs) {
		p.grow()
	}
	p.used++
	return pageID(p.used - 1)
}

// grow doubles the slabs. It cuts them from one allocation, since alignment wastes a slab of each.
func (p *pool) grow() {
	const slabWords = slabBytes / wordBytes
	n := max(1, len(p.slabs))
	words := make([]uint32, (n+1)*slabWords)
	words = words[-uintptr(unsafe.Pointer(&words[0]))%slabBytes/wordBytes:][:n*slabWords]
	adviseHugePages(asBytes(words))
	for i := range n {
		p.slabs = append(p.slabs, words[i*slabWords:][:slabWords])
	}
}

func (p *pool) page(id pageID) page {
	slot := int(id) & (1<<p.slabShift - 1)
	return p.slabs[id>>p.slabShift][slot*p.pageWords:][:p.pageWords]
}

func asBytes(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*wordBytes)
}

func asHalves(words []uint32) []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(words))), len(words)*2)
}

func prefetch(words []uint32) { simd.Prefetch(asBytes(words)) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
