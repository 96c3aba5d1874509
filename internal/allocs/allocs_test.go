package allocs

import (
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var kept [2]*[1024]byte

func TestCountsWhatEveryCallAllocates(t *testing.T) {
	two := func() { kept[0], kept[1] = new([1024]byte), new([1024]byte) }
	require.Equal(t, 2, Count(10, two))
	require.Equal(t, 2048, Bytes(two))
}

func TestIgnoresAnotherGoroutinesBurst(t *testing.T) {
	calls := 0
	require.Zero(t, Bytes(func() {
		calls++
		if calls == 2 {
			var other sync.WaitGroup
			other.Go(func() { kept[0] = new([1024]byte) })
			other.Wait()
		}
		runtime.Gosched()
	}))
}
