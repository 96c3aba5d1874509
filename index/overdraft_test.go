package index

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// failingFile refuses every write until its last is lowered.
func failingFile() *faultyFile { return &faultyFile{kind: "write", first: 1, last: 1 << 30} }

// setUntilFull sets the keys from 0 up until Set panics, and returns what it stored.
func setUntilFull(t *testing.T, m *Map[int, string], value string) map[int]string {
	model := map[int]string{}
	err := Try(func() {
		for k := range 100 * mib / len(value) {
			m.Set(k, value)
			model[k] = value
		}
	})
	require.ErrorIs(t, err, ErrSpillFull)
	return model
}

func TestWritesStopAtTheOverdraft(t *testing.T) {
	value := strings.Repeat("v", 40_000)
	for budget, most := range map[int64]int64{mib: 17 * mib, 20 * mib: 40 * mib} {
		file := failingFile()
		m := openOn(t, file, Options[int, string]{MemoryBudget: budget})
		model := setUntilFull(t, m, value)
		require.LessOrEqual(t, m.Stats().MemoryBytes, most)
		require.Greater(t, m.Stats().MemoryBytes, most-mib)

		for _, write := range []func(){
			func() { m.Set(-1, value) },
			func() { m.Set(0, value+value) },
			func() { m.Update(-1, func(string, bool) (string, bool) { return value, true }) },
		} {
			err := Try(write)
			require.ErrorIs(t, err, ErrSpillFull)
			require.ErrorIs(t, err, errInjected)
		}
		requireEntries(t, model, m)

		file.last = 0
		m.Set(-1, value) // the first write after the disk has recovered
		require.NoError(t, m.SpillErr())
		require.LessOrEqual(t, m.Stats().MemoryBytes, budget)
		require.NoError(t, m.Close())
	}
}

func TestOneLargeValueCannotPassTheOverdraft(t *testing.T) {
	m := openOn(t, failingFile(), Options[int, string]{MemoryBudget: mib})
	require.ErrorIs(t, Try(func() { m.Set(1, strings.Repeat("v", 20*mib)) }), ErrSpillFull)
	require.Zero(t, m.Len())
	require.LessOrEqual(t, m.Stats().MemoryBytes, int64(mib))
	require.NoError(t, m.Close())
}

func TestClonesStopAtTheOverdraftAndDeletesGoOn(t *testing.T) {
	const n = 100_000
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib, MaxSpillBytes: mib}, n, 1)
	model := maps.Collect(numbers(n, 1))
	var clones []*Map[uint64, uint64]
	require.ErrorIs(t, Try(func() {
		for i := range uint32(5000) {
			clones = append(clones, m.Clone())
			m.Set(mix(i)%n, 0)
			model[mix(i)%n] = 0
		}
	}), ErrSpillFull)
	require.LessOrEqual(t, m.Stats().MemoryBytes, int64(17*mib))
	err := Try(func() { m.Clone() })
	require.ErrorIs(t, err, ErrSpillFull)
	require.ErrorContains(t, err, "Close clones")
	requireEntries(t, model, m)

	var saved bytes.Buffer
	_, err = m.WriteTo(&saved)
	require.NoError(t, err)
	var rescued Map[uint64, uint64]
	require.NoError(t, rescued.UnmarshalBinary(saved.Bytes()))
	requireEntries(t, model, &rescued)

	// Each of these must copy a group that the clones share.
	m.Delete(20_000)
	m.Update(40_000, func(uint64, bool) (uint64, bool) { return 0, false })
	m.PopMin()
	m.PopMax()
	m.Range(60_000, 60_002).Clear()
	for _, k := range []uint64{0, 20_000, 40_000, 60_000, 60_001, n - 1} {
		delete(model, k)
	}
	requireEntries(t, model, m)
	clones[0].Clear()
	require.Zero(t, clones[0].Len())

	for _, clone := range clones {
		require.NoError(t, clone.Close())
	}
	require.NoError(t, m.Clone().Close())
}
