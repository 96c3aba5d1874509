package spill

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestWarinessLastsWhileItPays(t *testing.T) {
	var w wariness
	w.note(time.Microsecond)
	require.False(t, w.wary())
	for range 100 { // one read in twenty goes to the disk
		w.note(40 * time.Microsecond)
		for range 19 {
			w.note(time.Microsecond)
			require.True(t, w.wary())
		}
	}
	w.note(time.Hour)
	for range mostFetches {
		w.note(time.Microsecond)
	}
	require.False(t, w.wary())
}

func TestNearbyRunsAreJoined(t *testing.T) {
	const far = 1 << 20
	require.Empty(t, joined(nil))
	require.Equal(t, []run{{0, 300 + mostGapBytes}, {far, far + 50}},
		joined([]run{{far, far + 50}, {100, 200}, {0, 100}, {far + 10, far + 20}, {200 + mostGapBytes, 300 + mostGapBytes}}))
}
