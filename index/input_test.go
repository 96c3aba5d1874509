package index

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/spill/spilltest"
)

func TestInvalidOptionsNameTheField(t *testing.T) {
	notADirectory := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(notADirectory, nil, 0o600))
	for _, c := range []struct {
		field string
		opts  Options[int, int]
	}{
		{"MemoryBudget", Options[int, int]{MemoryBudget: 1}},
		{"MemoryBudget", Options[int, int]{MemoryBudget: -1}},
		{"MaxSpillBytes", Options[int, int]{MaxSpillBytes: mib}},
		{"MaxSpillBytes", Options[int, int]{MemoryBudget: mib, MaxSpillBytes: -1}},
		{"SpillDir", Options[int, int]{MemoryBudget: mib, SpillDir: filepath.Join(notADirectory, "below")}},
		{"NodeLines", Options[int, int]{Tuning: Tuning{NodeLines: 65}}},
		{"NodeLines", Options[int, int]{Tuning: Tuning{NodeLines: -1}}},
		{"GroupBytes", Options[int, int]{Tuning: Tuning{GroupBytes: -1}}},
		{"GroupBytes", Options[int, int]{Tuning: Tuning{GroupBytes: 2 * mib}}},
		{"GroupBytes", Options[int, int]{MemoryBudget: mib, Tuning: Tuning{GroupBytes: mib}}},
		{"LoadFill", Options[int, int]{Tuning: Tuning{LoadFill: 0.4}}},
		{"LoadFill", Options[int, int]{Tuning: Tuning{LoadFill: math.NaN()}}},
	} {
		_, err := Open(c.opts)
		require.ErrorContains(t, err, c.field)
		require.ErrorContains(t, err, "must be")
	}
}

func TestUnsupportedTypesAskForACodec(t *testing.T) {
	type key struct{ Tags map[string]bool }
	_, err := Open(Options[key, int]{})
	require.ErrorContains(t, err, "Tags")
	require.ErrorContains(t, err, "KeyCodec")
	var zero Map[key, int]
	for _, firstUse := range []func(){func() { zero.Len() }, func() { zero.Set(key{}, 1) }, func() { zero.From(key{}) }} {
		require.ErrorContains(t, Try(firstUse), errors.Unwrap(err).Error())
	}
	_, err = Open(Options[int, []any]{MemoryBudget: mib})
	require.ErrorContains(t, err, "ValueCodec")
}

func TestZeroMapIsEmptyAndItsViewsAreLive(t *testing.T) {
	var m Map[string, int]
	span, c := m.Prefix("a"), m.Cursor()
	require.False(t, m.Contains("") || c.Next())
	require.Empty(t, slices.Collect(span.Keys()))
	require.NoError(t, m.Check())
	require.Positive(t, m.Stats().NodeBytes)
	m.Set("ab", 1)
	require.Equal(t, 1, span.Len())
	require.True(t, c.Prev() && c.Key() == "ab")

	var closed Map[int, int]
	require.NoError(t, closed.Close())
	require.ErrorIs(t, Try(func() { closed.Set(1, 1) }), ErrClosed)
	require.Zero(t, closed.Stats().MemoryBytes)
}

func TestSizeLimits(t *testing.T) {
	m := mustOpen(t, Options[string, []byte]{MemoryBudget: mib})
	longest := strings.Repeat("k", 32<<10)
	m.Set(longest, nil)
	_, _, err := m.TrySet(longest+"k", nil)
	require.ErrorIs(t, err, ErrTooLarge)
	require.ErrorContains(t, err, "32769 bytes, and the limit is 32768")
	require.ErrorIs(t, Try(func() { m.Update(longest+"k", func([]byte, bool) ([]byte, bool) { return nil, true }) }), ErrTooLarge)
	_, deleted := m.Delete(longest + "k")
	require.False(t, deleted || m.Contains(longest+"k"))

	value := make([]byte, 64*mib+1)
	require.ErrorIs(t, Try(func() { m.Set("v", value) }), ErrTooLarge)
	require.Equal(t, 1, m.Len())
}

func TestLargestValueStaysWithinTheBudget(t *testing.T) {
	spilltest.EachSystem(t, func(t *testing.T, pinned bool) {
		m := mustOpen(t, Options[string, []byte]{MemoryBudget: mib})
		m.Set(strings.Repeat("k", 32<<10), nil)
		value := make([]byte, scaled(64*mib))
		for i := 0; i < len(value); i += 997 {
			value[i] = byte(i)
		}
		_, _, err := m.TrySet("v", value)
		require.NoError(t, err)
		require.LessOrEqual(t, m.Stats().MemoryBytes, int64(mib))
		got, _ := m.Delete("v")
		require.True(t, string(got) == string(value))
		require.LessOrEqual(t, m.Stats().SpillBytes, max(mib, leastFile(m.Stats(), pinned)))
		require.NoError(t, m.Check())
	})
}

func TestGetManyNeedsRoom(t *testing.T) {
	require.ErrorContains(t, Try(func() { New[int, int]().GetMany([]int{1, 2}, []int{0}, nil) }), "2 keys, but room for 1 values")
}

// fickle is a codec of strings that fails and panics on request.
type fickle struct{ decodes *int }

var errFickle = errors.New("fickle")

func (fickle) Append(dst []byte, v string) ([]byte, error) {
	switch v {
	case "fail":
		return nil, errFickle
	case "panic":
		panic("codec")
	}
	return append(dst, v...), nil
}

func (f fickle) Decode(src []byte) (string, error) {
	*f.decodes++
	if strings.HasPrefix(string(src), "unreadable") {
		return "", errFickle
	}
	return string(src), nil
}

func TestFailingCallbacksChangeNothing(t *testing.T) {
	var valueDecodes int
	m := mustOpen(t, Options[string, string]{MemoryBudget: mib, Concurrent: true, KeyCodec: fickle{new(int)}, ValueCodec: fickle{&valueDecodes}})
	long := strings.Repeat("x", 100)
	m.Set("a", long)
	require.ErrorIs(t, Try(func() { m.Set("fail", long) }), errFickle)
	require.ErrorIs(t, Try(func() { m.Set("a", "fail") }), errFickle)
	require.ErrorIs(t, Try(func() { m.Get("fail") }), errFickle)
	require.PanicsWithValue(t, "codec", func() { _, _, _ = m.TrySet("a", "panic") })
	require.PanicsWithValue(t, "callback", func() {
		_ = Try(func() { m.Update("a", func(string, bool) (string, bool) { panic("callback") }) })
	})
	c := m.Cursor()
	require.False(t, c.Seek("fail"))
	require.ErrorIs(t, c.Err(), errFickle)
	requireEntries(t, map[string]string{"a": long}, m)

	m.Set("b", "unreadable"+long)
	require.ErrorIs(t, Try(func() { m.Set("b", long) }), errFickle)
	require.ErrorIs(t, Try(func() { m.PopMax() }), errFickle)
	require.True(t, c.First() && !c.Next())
	require.ErrorIs(t, c.Err(), errFickle)

	valueDecodes = 0
	rank, _ := m.Rank("b")
	require.True(t, m.Contains("b") && rank == 1 && m.Len() == 2)
	require.Equal(t, []string{"a", "b"}, slices.Collect(m.Keys()))
	require.Equal(t, 1, m.From("b").Clear())
	require.Zero(t, valueDecodes)
	require.NoError(t, m.Check())
}

func TestUpdateCopiesItsKey(t *testing.T) {
	var m Map[[]byte, int]
	m.Set([]byte("c"), 1)
	key := []byte("b")
	m.Update(key, func(int, bool) (int, bool) {
		key[0] = 'z'
		return 2, true
	})
	require.Equal(t, [][]byte{[]byte("b"), []byte("c")}, slices.Collect(m.Keys()))
}

func TestUpdateNoticesACallbackThatWrites(t *testing.T) {
	m := New[int, int]()
	require.ErrorIs(t, Try(func() {
		m.Update(1, func(int, bool) (int, bool) {
			m.Set(2, 2)
			return 1, true
		})
	}), engine.ErrUpdateUsedMap)
	requireEntries(t, map[int]int{2: 2}, m)
}
