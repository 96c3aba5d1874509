package tree

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryTreeOfATableKeepsSamplingThePageCache(t *testing.T) {
	const batches = 8000
	for trees := 1; trees <= 4; trees++ {
		var sampler cacheSampler
		samples := make([]int, trees)
		for turn := range batches * trees {
			if sampler.wantsSample() {
				samples[turn%trees]++
				sampler.note(false)
			}
		}
		for _, count := range samples {
			require.InEpsilon(t, batches/sampleEvery, count, 0.3, "with %d trees", trees) // ten standard deviations
		}

		sampler.note(true)
		for range trustAfter {
			require.True(t, sampler.wantsSample(), "just after a batch needed the disk")
			sampler.note(false)
		}
	}
}
