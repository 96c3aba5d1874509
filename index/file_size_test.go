package index

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// longValue is too long for a leaf, and so goes in a record.
var longValue = strings.Repeat("v", 600)

var textFileOptions = Options[int, string]{MemoryBudget: mib, SyncInterval: time.Hour}

// requireShrinks waits, without a write, until an open map's file is under that size.
func requireShrinks[K, V any](t *testing.T, m *Map[K, V], bytes int64) {
	t.Helper()
	require.Eventually(t, func() bool { return m.Stats().SpillBytes < bytes }, time.Minute, time.Millisecond)
}

func TestAFileShrinksAfterDeletes(t *testing.T) {
	const entries = 60_000
	path := tempPath(t)
	m := mustOpenFile(t, path, Options[int, [25]int64]{MemoryBudget: mib, SyncInterval: time.Hour})
	for i := range entries {
		m.Set(i, [25]int64{})
	}
	full := bytesBeside(t, path)
	for _, i := range shuffled(entries)[entries/5:] {
		m.Delete(i)
	}
	requireShrinks(t, m, full*2/5)
	m.From(entries / 10).Clear()
	require.NoError(t, m.Close())
	require.Less(t, bytesBeside(t, path), full/10, "as it closes")
}

func TestShortRunsShareGroupsOfRecords(t *testing.T) {
	const runs = 60
	path := tempPath(t)
	for i := range runs {
		m := mustOpenFile(t, path, textFileOptions)
		m.Set(i, longValue)
		require.NoError(t, m.Close())
	}
	stats := mustOpenFile(t, path, textFileOptions).Stats()
	require.LessOrEqual(t, stats.HotGroups+stats.ColdGroups, 5+runs*len(longValue)/stats.GroupBytes)
}

func TestAFileShrinksAfterOneClearOfScatteredRecords(t *testing.T) {
	const entries = 15_000
	for _, closes := range []bool{false, true} {
		path := tempPath(t)
		m := mustOpenFile(t, path, textFileOptions)
		for _, k := range shuffled(entries) {
			m.Set(k, longValue)
		}
		require.NoError(t, m.Close())
		full := bytesBeside(t, path)

		m = mustOpenFile(t, path, textFileOptions)
		m.From(entries / 10).Clear()
		if !closes {
			requireShrinks(t, m, full/2)
		}
		require.NoError(t, m.Close())
		require.Less(t, bytesBeside(t, path), full/4)

		want := map[int]string{}
		for k := range entries / 10 {
			want[k] = longValue
		}
		requireEntries(t, want, mustOpenFile(t, path, textFileOptions))
	}
}

func TestAFullFileRecoversByItselfAfterAClear(t *testing.T) {
	const maxBytes = 8 * mib
	for _, budget := range []int64{mib, 0} {
		m := mustOpenFile(t, tempPath(t), Options[int, string]{MemoryBudget: budget, MaxSpillBytes: maxBytes})
		require.ErrorIs(t, m.SetAll(func(yield func(int, string) bool) {
			for i := uint32(0); yield(int(mix(i)%1_000_000), longValue); {
				i++
			}
		}), ErrSpillFull)
		m.From(100_000).Clear()
		requireShrinks(t, m, maxBytes/2)
		require.Eventually(t, func() bool { return m.SpillErr() == nil }, time.Minute, time.Millisecond)
		require.NoError(t, m.Check())
	}
}

func TestAFileShrinksOnceACloneLetsGo(t *testing.T) {
	m := mustOpenFile(t, tempPath(t), textFileOptions)
	for k := range 15_000 {
		m.Set(k, longValue)
	}
	clone := m.Clone()
	m.Clear()
	time.Sleep(300 * time.Millisecond) // for the background work to end
	full := m.Stats().SpillBytes
	require.NoError(t, clone.Close())
	requireShrinks(t, m, full/2)
}
