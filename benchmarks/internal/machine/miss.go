// Package machine asks the hardware and the operating system what the
// workloads cannot learn from Go: the cost of a cache miss, a process's
// resident memory, and what is in the page cache.
package machine

import "math/rand/v2"

// wordsPerLine spaces a Chain's links 128 bytes apart. That is a line on some
// processors, and on others the pair of lines that they fetch together.
const wordsPerLine = 128 / 4

// A Chain is one cycle through a block of memory, in an order that no prefetcher can guess.
type Chain struct {
	words []uint32 // the first word of each line holds the number of the next line
	at    uint32
}

// NewChain returns a chain through about size bytes.
func NewChain(size int64, rng *rand.Rand) *Chain {
	order := rng.Perm(max(int(size/(4*wordsPerLine)), 1))
	words := make([]uint32, len(order)*wordsPerLine)
	for i, line := range order {
		words[line*wordsPerLine] = uint32(order[(i+1)%len(order)])
	}
	return &Chain{words: words}
}

// Follow makes n loads, each of which needs the result of the one before, and returns the line it reaches.
func (c *Chain) Follow(n int) uint32 {
	at := c.at
	for range n {
		at = c.words[int(at)*wordsPerLine]
	}
	c.at = at
	return at
}
