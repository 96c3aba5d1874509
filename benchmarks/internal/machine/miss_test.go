package machine

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestChainVisitsEveryLineOnce(t *testing.T) {
	const lines = 1000
	chain := NewChain(lines*4*wordsPerLine, rand.New(rand.NewPCG(1, 1)))
	visited := map[uint32]bool{}
	for range lines {
		visited[chain.Follow(1)] = true
	}
	assert.Len(t, visited, lines)
	assert.Zero(t, chain.Follow(lines))
	assert.Zero(t, NewChain(0, rand.New(rand.NewPCG(1, 1))).Follow(3))
}
