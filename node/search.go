package node

import (
	"math/bits"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/invariants"
	"github.com/fpbtree/fpbtree/simd"
)

const (
	// window is the number of words that one vector search compares.
	window = simd.Window
	// maxWindowFetch bounds the prefetch of wide payloads, most of it wasted.
	maxWindowFetch = 257
)

// Hint is what a parent knows of a node, so that a search can aim at a slot
// before the node arrives: its number of keys, and whether they are too far
// from linear to interpolate. Adding to a Hint adds to the number.
type Hint uint16

// curved flags a node whose keys are too unevenly spread to interpolate.
const curved Hint = 1 << 15

// Len returns the number of keys.
func (h Hint) Len() int { return int(h &^ curved) }

// interpolates reports whether the node is not curved and has more keys than a
// window. One comparison does for both, since curved is the sign bit.
func (h Hint) interpolates() bool { return int16(h) > window }

// Knots bound the words of a node: Low < word <= High. They only steer the
// first probe, so stale ones cost time and never an answer.
type Knots struct{ Low, High int64 }

// interpolate cuts the knots' span into equal parts, and returns the one that holds
// word. Only the span's top 16 bits count: they are enough for any node, and a
// 64-bit division takes some processors as long as the rest of a search.
func (k Knots) interpolate(word int64, parts int) int {
	span := max(uint64(k.High-k.Low), 1)
	offset, shift := min(uint64(word-k.Low-1), span-1), bits.LeadingZeros64(span)&63
	return min(int(uint32(offset<<shift>>48)*uint32(parts)/uint32(span<<shift>>48)), parts-1)
}

// Narrow returns the knots of child slot of the inner node n, which has count
// words and the knots k.
func (l *Layout) Narrow(n Node, count, slot int, k Knots) Knots {
	if slot > 0 {
		k.Low = l.Word(n, slot-1)
	}
	if slot < count {
		k.High = l.Word(n, slot)
	}
	return k
}

// Hint returns the hint for n as it is now. A slotted node needs no knots.
func (l *Layout) Hint(n Node, k Knots) Hint {
	const samples = 7
	// A first probe that is off by more than maxMeanError slots misses its window too often.
	count, maxMeanError := l.Len(n), 7
	if l.shape.NoInterpolation || l.shape.Kind >= Compared {
		return Hint(count) | curved
	}
	if count <= window {
		return Hint(count)
	}
	if l.shape.Kind == Slotted {
		// These nodes are fetched whole, so a rough guess saves nothing.
		k, maxMeanError = l.headKnots(n, count), min(maxMeanError, count/16)
	}
	missed := 0
	for i := 1; i <= samples; i++ {
		slot := i * count / (samples + 1)
		guess := k.interpolate(l.Word(n, slot), count+l.extraPayloads)
		missed += max(guess-slot, slot-guess)
	}
	if missed > samples*maxMeanError {
		return Hint(count) | curved
	}
	return Hint(count)
}

func (l *Layout) headKnots(n Node, count int) Knots {
	return Knots{l.Word(n, 0) - 1, l.Word(n, count-1)}
}

// windowAt returns the first slot of the window around word's interpolated slot.
func (l *Layout) windowAt(count int, word int64, k Knots) int {
	return min(max(k.interpolate(word, count+l.extraPayloads)-window/2, 0), count-window)
}

// SearchWord returns the number of words in n that are less than word.
func (l *Layout) SearchWord(n Node, h Hint, word int64, k Knots) int {
	count := h.Len()
	from, span, fetch, fetchBytes := 0, count, n.at(0), l.nodeFetch
	if h.interpolates() {
		from, span = l.windowAt(count, word, k), window
		fetch, fetchBytes = n.at(l.payloadsAt+from*l.shape.PayloadBytes), l.windowFetch
	}
	assertBracket(0, from, from+span, count)
	// This is l.below by hand, which saves a call at every level of a lookup.
	var below int
	if l.shape.Kind == Word32 {
		below = simd.Below32((*int32)(unsafe.Add(n.p, from*4)), span, int32(word), fetch, fetchBytes)
	} else {
		below = simd.Below64((*int64)(unsafe.Add(n.p, from*8)), span, word, fetch, fetchBytes)
	}
	if below == 0 && from > 0 || below == span && from+span < count {
		return l.gallop(n, count, word, from+below, below != 0)
	}
	return from + below
}

// gallop finds the answer on one side of a window that missed it: steps of 1,
// 2, 4… windows from its edge bracket the word, and a vector compare finishes.
func (l *Layout) gallop(n Node, count int, word int64, edge int, up bool) int {
	if l.shape.Kind != Slotted { // a slotted node has been prefetched already
		l.Prefetch(n)
	}
	lo, hi := 0, count // the answer is in [lo, hi]
	if up {
		lo = edge
	} else {
		hi = edge
	}
	for step := window; hi-lo > step; step *= 2 {
		probe := hi - step
		if up {
			probe = lo + step - 1
		}
		assertBracket(lo, probe, probe+1, hi)
		less := l.Word(n, probe) < word
		if less {
			lo = probe + 1
		} else {
			hi = probe
		}
		if less != up {
			break
		}
	}
	return lo + l.below(n, lo, hi-lo, word)
}

// below returns how many of the span words from slot from are less than word.
func (l *Layout) below(n Node, from, span int, word int64) int {
	if l.shape.Kind == Word32 {
		return simd.Below32((*int32)(unsafe.Add(n.p, from*4)), span, int32(word), nil, 0)
	}
	return simd.Below64((*int64)(unsafe.Add(n.p, from*8)), span, word, nil, 0)
}

// Prefetch requests all of n's lines.
func (l *Layout) Prefetch(n Node) {
	if (l.shape.Kind == Slotted || l.shape.Kind == Headed) && l.nodeFetch > 0 { // all else waits for the trailer and the prefix
		n.prefetch(l.size-1, 1)
	}
	n.prefetch(0, l.nodeFetch)
}

// PrefetchEntries requests the lines that a scan of a leaf's count entries will read.
func (l *Layout) PrefetchEntries(n Node, count int) {
	if l.shape.Kind != Headed || l.shape.NoPrefetch {
		l.Prefetch(n)
	} else {
		n.prefetch(l.payloadsAt, count*l.shape.PayloadBytes)
	}
}

// prefetch avoids n.bytes, whose nil check would read the node and wait for it.
func (n Node) prefetch(offset, length int) { simd.Prefetch(unsafe.Slice(n.at(offset), length)) }

// PrefetchSearch requests the lines that a search for word will read first.
func (l *Layout) PrefetchSearch(n Node, h Hint, word int64, k Knots) {
	// Slotted nodes have no capacity.
	if h.Len() > l.capacity || !h.interpolates() || l.shape.NoPrefetch {
		l.Prefetch(n)
		return
	}
	from := l.windowAt(h.Len(), word, k)
	n.prefetch(from*l.keyBytes, window*l.keyBytes+1)
	payloads := l.payloadsAt + from*l.shape.PayloadBytes
	n.prefetch(payloads, min(l.windowFetch, l.size-payloads))
}

// assertBracket checks that the probed slots [from, to) lie in [lo, hi).
func assertBracket(lo, from, to, hi int) {
	if invariants.Enabled && (from < lo || to > hi) {
		panic("node: probe outside its bracket")
	}
}

// Level describes the layout to a Walk, and reports whether one can search it.
func (l *Layout) Level() (level Level, walkable bool) {
	level = Level{PayloadsAt: l.payloadsAt, PayloadBytes: l.shape.PayloadBytes, Lead: l.extraPayloads, Last: max(l.nodeFetch-1, 0)}
	return level, hasAssembly && l.shape.Kind <= Word64 && l.size >= window*l.keyBytes
}
