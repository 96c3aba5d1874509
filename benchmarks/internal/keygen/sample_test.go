package keygen

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSamplesOfWordsAscendAndAreDistinct(t *testing.T) {
	words := Words(20_000, 1)
	sampler := NewSampler(words, 1)
	for _, n := range []int{1, 15_000, 15_000, len(words)} {
		sample := slices.Clone(sampler.Sample(n))
		assert.True(t, slices.IsSorted(sample))
		assert.Equal(t, n, len(slices.Compact(sample)))
	}
}
