package index

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"testing"
	"time"
	_ "time/tzdata" // so that no system needs its own zones

	"github.com/stretchr/testify/require"
)

type note struct {
	Title string
	tags  []string
	Due   *time.Time
}

func TestWhatOneMapSavedAnyOtherLoads(t *testing.T) {
	path := filepath.Join(t.TempDir(), "map")
	const n = 20_000
	saved, due := mustOpen(t, Options[string, note]{MemoryBudget: mib}), time.Unix(1, 0).UTC()
	model := map[string]note{}
	for _, i := range shuffled(n) {
		k, v := fmt.Sprint("key", i), note{text(uint32(i)), []string{"a", "b"}[:i%3], &due}
		saved.Set(k, v)
		model[k] = v
	}
	require.NoError(t, saved.Save(path))

	for name, m := range map[string]*Map[string, note]{
		"zero":       {},
		"budgeted":   mustOpen(t, Options[string, note]{MemoryBudget: mib, Concurrent: true}),
		"tuned":      mustOpen(t, Options[string, note]{Concurrent: true, Tuning: Tuning{NodeLines: 2, LoadFill: 0.5}}),
		"descending": NewFunc[string, note](func(a, b string) int { return cmp.Compare(b, a) }),
	} {
		m.Set("replaced", note{})
		cursor := m.Cursor()
		require.True(t, cursor.First())
		require.NoError(t, m.Load(path), name)
		require.NoError(t, m.Check(), name)
		require.True(t, reflect.DeepEqual(model, maps.Collect(m.All())), name)
		require.True(t, cursor.Next() || cursor.Prev(), "a cursor goes on among the new entries")
	}
}

func TestFailedLoadChangesNothing(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		file, err := loaded(t, Options[uint64, uint64]{}, 5, 3).MarshalBinary()
		require.NoError(t, err)
		m := loaded(t, Options[uint64, uint64]{MemoryBudget: budget}, 300, 1)
		for i := range file {
			flipped := bytes.Clone(file)
			flipped[i] ^= 0x10
			for _, damaged := range [][]byte{flipped, file[:i]} {
				err := m.UnmarshalBinary(damaged)
				require.True(t, errors.Is(err, ErrCorrupt) || errors.Is(err, ErrFormat), "byte %d: %v", i, err)
			}
		}
		require.ErrorIs(t, m.UnmarshalBinary(append(file, 0)), ErrCorrupt)
		require.ErrorIs(t, m.Load(filepath.Join(t.TempDir(), "missing")), fs.ErrNotExist)
		require.ErrorIs(t, New[uint64, int32]().UnmarshalBinary(file), ErrFormat)
		requireEntries(t, maps.Collect(numbers(300, 1)), m)
	})

	large, err := loaded(t, Options[uint64, uint64]{}, 300_000, 1).MarshalBinary()
	require.NoError(t, err)
	m := loaded(t, Options[uint64, uint64]{MemoryBudget: mib, MaxSpillBytes: mib}, 300, 2)
	require.ErrorIs(t, m.UnmarshalBinary(large), ErrSpillFull)
	require.NoError(t, m.SpillErr())
	requireEntries(t, maps.Collect(numbers(300, 2)), m)
}

func TestReadFromStopsAtTheEnd(t *testing.T) {
	var stream bytes.Buffer
	written, err := loaded(t, Options[uint64, uint64]{}, 10_000, 1).WriteTo(&stream)
	require.NoError(t, err)
	require.LessOrEqual(t, written, int64(165_000))
	stream.WriteString("rest")
	var m Map[uint64, uint64]
	read, err := m.ReadFrom(&stream)
	require.NoError(t, err)
	require.Equal(t, written, read)
	require.Equal(t, "rest", stream.String())
	requireEntries(t, maps.Collect(numbers(10_000, 1)), &m)
}

// interrupter calls its function before each write.
type interrupter struct {
	bytes.Buffer
	interrupt func()
}

func (w *interrupter) Write(p []byte) (int, error) {
	w.interrupt()
	return w.Buffer.Write(p)
}

func TestWritersGoOnWhileAConcurrentMapIsSaved(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		const n = 100_000
		m := loaded(t, Options[uint64, uint64]{MemoryBudget: budget, Concurrent: true}, n, 1)
		file := interrupter{interrupt: func() { m.PopMax() }}
		_, err := m.WriteTo(&file)
		require.NoError(t, err)
		require.Less(t, m.Len(), n-10)
		require.NoError(t, m.UnmarshalBinary(file.Bytes()))
		requireEntries(t, maps.Collect(numbers(n, 1)), m)
	})
}

func TestUnsavableTypesAndClosedMapsSayWhy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "map")
	require.ErrorContains(t, New[int, struct{ Handler func() }]().Save(path), "Handler")
	m := New[int, int]()
	require.NoError(t, m.Close())
	require.ErrorIs(t, m.Save(path), ErrClosed)
	require.EqualError(t, m.Save(path), "index: Save: "+path+": map is closed")
	require.NoFileExists(t, path)
	require.ErrorIs(t, m.UnmarshalBinary(nil), ErrClosed)
	require.ErrorIs(t, m.UnmarshalJSON([]byte("{}")), ErrClosed)
	require.Contains(t, m.String(), "closed")
}

func TestGoInterfaces(t *testing.T) {
	type document struct{ Counts *Map[uint64, uint64] }
	in := document{loaded(t, Options[uint64, uint64]{}, 3, 5)}
	require.Equal(t, "map[0:7 5:162 10:317]", fmt.Sprint(in.Counts))
	require.Contains(t, loaded(t, Options[uint64, uint64]{Concurrent: true}, 250, 1).String(), "99:3076 ... 150 more]")

	text, err := json.Marshal(in)
	require.NoError(t, err)
	require.Equal(t, `{"Counts":{"0":7,"5":162,"10":317}}`, string(text))
	var fromJSON, fromGob document
	require.NoError(t, json.Unmarshal(text, &fromJSON))
	require.NoError(t, fromJSON.Counts.UnmarshalJSON([]byte("null")))
	require.NoError(t, fromJSON.Counts.UnmarshalJSON([]byte("[[15, 472]]")))
	requireEntries(t, maps.Collect(numbers(4, 5)), fromJSON.Counts)

	var stream bytes.Buffer
	require.NoError(t, gob.NewEncoder(&stream).Encode(in))
	require.NoError(t, gob.NewDecoder(&stream).Decode(&fromGob))
	requireEntries(t, maps.Collect(numbers(3, 5)), fromGob.Counts)
}

func TestTimesKeepTheirLocationUnderABudget(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	m := mustOpen(t, Options[int, time.Time]{MemoryBudget: mib})
	for _, stored := range []time.Time{time.Date(2026, 3, 7, 9, 0, 0, 0, newYork), time.Time{}.In(newYork)} {
		m.Set(0, stored)
		got, _ := m.Get(0)
		require.Equal(t, stored.AddDate(0, 0, 1).String(), got.AddDate(0, 0, 1).String())
	}
}
