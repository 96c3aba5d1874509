package tree

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryTreeOfATableKeepsSamplingThePageCache(t *testing.T) {
	const batches = 8000
	for trees := 1; trees <= 4; trees++ {
		var run cachedRun
		samples := make([]int, trees)
		for turn := range batches * trees {
			if run.wantsSample() {
				samples[turn%trees]++
				run.note(false)
			}
		}
		for _, count := range samples {
			require.InEpsilon(t, batches/sampleEvery, count, 0.3, "with %d trees", trees) // ten standard deviations
		}

		run.note(true)
		for range trustAfter {
			require.True(t, run.wantsSample(), "just after a batch needed the disk")
			run.note(false)
		}
	}
}
