package index

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"weak"

	"github.com/stretchr/testify/require"
)

// Each test here is a fault that another ordered map has shipped.

func TestSeekBetweenKeysFindsTheNeighbour(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		const n = 80_000
		m := loaded(t, Options[uint64, uint64]{MemoryBudget: budget}, n, 2)
		c := m.Cursor()
		for k := uint64(1); k < 2*n-2; k += 2 {
			below, v, _ := m.Floor(k)
			above, w, _ := m.Ceiling(k)
			ok := below == k-1 && v == valueOf(k-1) && above == k+1 && w == valueOf(k+1) &&
				c.Seek(k) && c.Key() == k+1 && c.Prev() && c.Key() == k-1 && c.Value() == v
			if !ok {
				require.Fail(t, "wrong neighbour", "of %d", k)
			}
		}
	})
}

func TestDeletingEachKeyAsItIsYielded(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		for _, backward := range []bool{false, true} {
			m := loaded(t, Options[uint64, uint64]{MemoryBudget: budget, Concurrent: backward}, 80_000, 1)
			seq, deleted := m.All(), 0
			if backward {
				seq = m.Backward()
			}
			for k := range seq {
				m.Delete(k)
				deleted++
			}
			require.Equal(t, 80_000, deleted)
			requireEntries(t, nil, m)
			require.Zero(t, m.Stats().SpillBytes)
		}
	})
}

func TestNaNIsOneMoreKey(t *testing.T) {
	m := New[float64, string]()
	for _, k := range []float64{1, math.NaN(), math.Inf(-1), math.Copysign(0, -1), -math.NaN(), 0} {
		m.Set(k, fmt.Sprint(k))
	}
	require.Equal(t, []string{"NaN", "-Inf", "0", "1"}, slices.Collect(m.Values()))
	first, _, _ := m.Min()
	require.True(t, math.IsNaN(first))
}

func TestExtremeKeysTogether(t *testing.T) {
	signed, unsigned := New[int64, int](), New[uint64, int]()
	for i := range 300 {
		signed.Set(math.MinInt64+int64(i), i)
		signed.Set(math.MaxInt64-int64(i), i)
		signed.Set(int64(i), i)
		unsigned.Set(uint64(i), i)
		unsigned.Set(math.MaxUint64-uint64(i), i)
	}
	for i := range 300 {
		values := make([]int, 5)
		require.Equal(t, 3, signed.GetMany([]int64{math.MinInt64 + int64(i), math.MaxInt64 - int64(i), int64(i)}, values, nil))
		require.Equal(t, 2, unsigned.GetMany([]uint64{uint64(i), math.MaxUint64 - uint64(i)}, values[3:], nil))
		require.Equal(t, []int{i, i, i, i, i}, values)
	}
	require.Zero(t, unsigned.Above(math.MaxUint64).Len())
	require.Equal(t, 900, signed.From(math.MinInt64).To(math.MaxInt64).Len())
}

func TestDrainFromTheTopAndUseAgain(t *testing.T) {
	m := New[uint64, uint64]()
	for range 2 {
		require.NoError(t, m.SetAll(numbers(20_000, 1)))
		for want := uint64(19_999); m.Len() > 0; want-- {
			if k, v, _ := m.Max(); k != want || v != valueOf(want) {
				require.Fail(t, "wrong Max", "want %d, got %d", want, k)
			}
			m.Delete(want)
		}
		_, _, ok := m.Max()
		require.False(t, ok)
	}
}

func TestReturnedKeysAndValuesOutliveTheMap(t *testing.T) {
	m := mustOpen(t, Options[[]byte, []byte]{MemoryBudget: mib})
	key, value := []byte("key"), []byte(strings.Repeat("v", 100))
	m.Set(key, value)
	span := m.From(key)
	key[0], value[0] = 'x', 'x' // the map and the span have their own copies
	k, v, _ := span.Min()
	for i := range 20_000 {
		m.Set(fmt.Append(nil, i), value)
	}
	for scanned := range m.Keys() {
		_ = append(scanned, "must not overwrite the next key"...)
		scanned[0] = 0
	}
	require.NoError(t, m.Check())
	require.Positive(t, m.Stats().Spills)
	require.NoError(t, m.Close())
	require.Equal(t, "key", string(k))
	require.Equal(t, strings.Repeat("v", 100), string(v))
}

func TestEveryMethodAfterClose(t *testing.T) {
	for _, opts := range []Options[uint64, uint64]{{}, {Concurrent: true}, {MemoryBudget: mib}, {MemoryBudget: mib, Concurrent: true}} {
		m := loaded(t, opts, 100_000, 1)
		c, ranOff := m.Cursor(), m.Below(0).Cursor()
		require.True(t, c.Next())
		require.False(t, ranOff.Next())
		require.ErrorIs(t, Try(func() {
			for range m.All() {
				require.NoError(t, m.Close())
			}
		}), ErrClosed)
		require.NoError(t, m.Close())

		for name, call := range map[string]func(){
			"Get": func() { m.Get(1) }, "Contains": func() { m.Contains(1) }, "GetMany": func() { m.GetMany(nil, nil, nil) },
			"Set": func() { m.Set(1, 1) }, "Update": func() { m.Update(1, nil) }, "Delete": func() { m.Delete(1) },
			"PopMin": func() { m.PopMin() }, "PopMax": func() { m.PopMax() }, "Floor": func() { m.Floor(1) },
			"Ceiling": func() { m.Ceiling(1) }, "Rank": func() { m.Rank(1) }, "Clone": func() { m.Clone() },
			"Explain": func() { m.Explain(1) }, "Min": func() { m.Min() }, "Max": func() { m.To(5).Max() },
			"Nth": func() { m.Nth(0) }, "Len": func() { m.Len() }, "Clear": func() { m.Clear() },
			"Keys": func() { _ = slices.Collect(m.Keys()) }, "Values": func() { _ = slices.Collect(m.Range(1, 2).Values()) },
		} {
			require.Equal(t, &Error{Op: name, Err: ErrClosed}, Try(call))
		}
		_, _, getErr := m.TryGet(1)
		_, _, setErr := m.TrySet(1, 1)
		require.False(t, c.Next() || ranOff.Next())
		for _, err := range []error{getErr, setErr, m.Check(), m.SetAll(numbers(0, 1)), c.Err(), ranOff.Err()} {
			require.ErrorIs(t, err, ErrClosed)
		}
		require.NoError(t, m.SpillErr())
		require.Zero(t, m.Stats().MemoryBytes)
	}
}

func TestChurnLevelsOff(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		const n = 5000
		m := mustOpen(t, Options[int, string]{MemoryBudget: budget})
		value := func(i int) string { return strings.Repeat("x", i%900) }
		for _, k := range shuffled(n) {
			m.Set(k, value(k))
		}
		var first Stats
		for round := range scaled(40) {
			half := slices.DeleteFunc(shuffled(n), func(k int) bool { return mix(uint32(k+round*n))%2 == 0 })
			for _, k := range half {
				m.Delete(k)
			}
			for _, k := range half {
				m.Set(k, value(k+round))
			}
			if round == 0 {
				first = m.Stats()
			}
		}
		last := m.Stats()
		require.Less(t, last.MemoryBytes+last.SpillBytes, (first.MemoryBytes+first.SpillBytes)*3/2)
		require.NoError(t, m.Check())
	})
}

func TestPointersKeepIdentityAndAreReleased(t *testing.T) {
	m := New[int, *[4]int]()
	var pointers []weak.Pointer[[4]int]
	for i := range 6000 {
		v := &[4]int{i}
		m.Set(i, v)
		pointers = append(pointers, weak.Make(v))
	}
	require.Len(t, slices.Collect(m.Values()), 6000) // a pooled reader must not keep them
	c := m.From(1000).Cursor()
	require.True(t, c.First())
	m.Range(1000, 4000).Clear()
	require.True(t, c.Next())
	defer runtime.KeepAlive(c) // nor a cursor that has moved on
	m.Delete(0)
	m.Set(5999, nil)
	runtime.GC()
	for i, p := range pointers {
		v, _ := m.Get(i)
		require.True(t, v == p.Value(), "key %d", i)
		require.Equal(t, i > 0 && i < 1000 || i >= 4000 && i < 5999, v != nil)
	}
}
