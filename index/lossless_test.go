package index_test

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/internal/allocs"
)

// These tests check that saving, loading and JSON give the right entries or an error.

const leastBudget = 1 << 20

func opened[K, V any](t *testing.T, opts index.Options[K, V]) *index.Map[K, V] {
	t.Helper()
	if opts.MemoryBudget > 0 {
		opts.SpillDir = t.TempDir()
	}
	m, err := index.Open(opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close()) })
	return m
}

func foldingCase(a, b string) int { return cmp.Compare(strings.ToLower(a), strings.ToLower(b)) }

func TestNilBytesStayNil(t *testing.T) {
	const n = 60_000
	m := opened(t, index.Options[int, json.RawMessage]{MemoryBudget: leastBudget})
	model := map[int]json.RawMessage{}
	for i := range 2 * n { // the second round overwrites spilled values with another kind
		k, v := i*7919%n, []json.RawMessage{nil, {}, {1}}[(i+i/n)%3]
		old, _ := m.Set(k, v)
		if (old == nil) != (model[k] == nil) {
			require.Equal(t, model[k], old)
		}
		model[k] = v
	}
	require.NotZero(t, m.Stats().ColdGroups)
	require.Equal(t, model, maps.Collect(m.All()))
	file, err := m.MarshalBinary()
	require.NoError(t, err)
	require.NoError(t, m.UnmarshalBinary(file))
	require.Equal(t, model, maps.Collect(m.All()))
}

func TestDistinctKeysNeverMergeOnTheWayIn(t *testing.T) {
	exact, folded := index.New[string, int](), index.NewFunc[string, int](foldingCase)
	long := strings.Repeat("b", 30_000)
	exact.Set("B"+long, 1)
	exact.Set("a", 2)
	exact.Set("b"+long, 3)
	path := filepath.Join(t.TempDir(), "map")
	require.NoError(t, exact.Save(path))
	folded.Set("BOB", 7)
	for _, err := range []error{
		folded.Load(path),
		folded.UnmarshalJSON([]byte(`{"a":1,"Bob":2,"bob":3}`)),
		folded.UnmarshalJSON([]byte(`[["Eve",2],["a",1],["eve",3]]`)),
		folded.UnmarshalJSON([]byte("{\"\xfe\":1,\"\xff\":2}")),
	} {
		require.ErrorIs(t, err, index.ErrFormat)
		require.ErrorContains(t, err, "is the same as an earlier one")
		require.Less(t, len(err.Error()), 500)
		require.Equal(t, "map[BOB:7]", folded.String())
	}
	require.NoError(t, folded.UnmarshalJSON([]byte(`{"a":1,"bob":2,"a":3}`)), "a key may be repeated, or be there already")
	require.Equal(t, []int{3, 2}, slices.Collect(folded.Values()))
}

func TestJSONRefusesKeysThatItWouldChange(t *testing.T) {
	type point struct{ x, y int }
	var points index.Map[point, int]
	points.Set(point{1, 2}, 3)
	_, err := json.Marshal(points)
	require.ErrorContains(t, err, "key {1 2}: it would come back from JSON as another key")
	points.Set(point{}, 4)
	_, err = json.Marshal(points)
	require.ErrorContains(t, err, "as another key")
	require.ErrorIs(t, points.UnmarshalJSON([]byte(`[[{},1],[{},2]]`)), index.ErrFormat)
	require.ErrorContains(t, points.UnmarshalJSON([]byte(`[[{"x":5,"y":6},1]]`)), `unknown field "x"`)
	require.Equal(t, "map[{0 0}:4 {1 2}:3]", points.String())

	type event struct { // its name in JSON is only that of the time
		time.Time
		ID int
	}
	events := index.NewFunc[event, int](func(a, b event) int { return cmp.Or(a.Compare(b.Time), a.ID-b.ID) })
	events.Set(event{time.Unix(1, 0), 7}, 1)
	_, err = json.Marshal(events)
	require.ErrorContains(t, err, "as another key")

	names := index.New[string, int]()
	names.Set("\xff", 1)
	_, err = json.Marshal(names)
	require.ErrorContains(t, err, "not UTF-8")

	type user struct {
		ID    int
		cache string
	}
	users := index.NewFunc[*user, int](func(a, b *user) int { return a.ID - b.ID })
	require.ErrorContains(t, users.UnmarshalJSON([]byte(`[[null,1]]`)), "cannot be compared")
	users.Set(&user{1, "no part of the order"}, 2)
	require.ErrorContains(t, users.UnmarshalJSON([]byte(`[[{"ID":5},1],[null,1]]`)), "cannot be compared")
	text, err := json.Marshal(users)
	require.NoError(t, err)
	require.Equal(t, `[[{"ID":1},2]]`, string(text))
}

func TestFailedUnmarshalJSONChangesNothing(t *testing.T) {
	for _, opts := range []index.Options[string, int]{{}, {Concurrent: true}, {MemoryBudget: leastBudget}} {
		m := opened(t, opts)
		for _, want := range []string{"map[]", "map[a:1]"} {
			err := m.UnmarshalJSON([]byte(`{"a":5,"b":6,"` + strings.Repeat("c", 40_000) + `":7}`))
			require.ErrorIs(t, err, index.ErrTooLarge)
			require.Equal(t, want, m.String())
			require.Less(t, len(m.UnmarshalJSON([]byte(`{"a":`+strings.Repeat("9", 40_000)+`}`)).Error()), 500)
			m.Set("a", 1)
		}
	}

	// These entries fail only beside the map's own.
	picky := index.NewFunc[string, int](func(a, b string) int {
		if a+b == "yz" || a+b == "zy" {
			panic("picky")
		}
		return cmp.Compare(a, b)
	})
	picky.Set("a", 1)
	picky.Set("y", 2)
	require.PanicsWithValue(t, "picky", func() { _ = picky.UnmarshalJSON([]byte(`{"a":5,"b":6,"z":7}`)) })
	require.Equal(t, "map[a:1 y:2]", picky.String())

	full := opened(t, index.Options[int, string]{MemoryBudget: leastBudget, MaxSpillBytes: 4 * leastBudget, Concurrent: true})
	want, value := map[int]string{}, strings.Repeat("v", 1000)
	var err error
	for round := 0; err == nil; round++ {
		more := map[int]string{}
		for i := range 300 {
			more[i*1000+round] = value
		}
		text, _ := json.Marshal(more)
		err = full.UnmarshalJSON(text)
		if err == nil {
			maps.Copy(want, more)
		}
	}
	require.ErrorIs(t, err, index.ErrSpillFull)
	require.NoError(t, full.Check())
	require.True(t, maps.Equal(want, maps.Collect(full.All())))
}

func TestUnmarshalJSONLosesNoConcurrentWrite(t *testing.T) {
	const n = 500
	m := opened(t, index.Options[int, string]{Concurrent: true})
	var writers sync.WaitGroup
	writers.Go(func() {
		for i := range n {
			m.Set(-1-i, "")
		}
	})
	for i := range n {
		require.NoError(t, m.UnmarshalJSON(fmt.Appendf(nil, `{"%d":""}`, i)))
	}
	writers.Wait()
	require.Equal(t, 2*n, m.Len())
}

type town struct{ Roads *index.Map[int, *town] }

func (t *town) String() string { return t.Roads.String() }

func TestMapThatHoldsItselfIsAnError(t *testing.T) {
	for _, concurrent := range []bool{false, true} {
		towns := make([]*town, 30)
		for i := range towns {
			towns[i] = &town{opened(t, index.Options[int, *town]{Concurrent: concurrent})}
		}
		for i, from := range towns { // so many cycles that no walk could follow them all
			for j, to := range towns {
				if j != i {
					from.Roads.Set(len(towns)-j, to)
				}
			}
		}
		m := towns[0].Roads
		_, jsonErr := json.Marshal(m)
		for _, err := range []error{
			jsonErr, m.Save(filepath.Join(t.TempDir(), "map")), gob.NewEncoder(new(bytes.Buffer)).Encode(towns[0]),
			errors.New(fmt.Sprint(m)), fmt.Errorf("%+v", *m), fmt.Errorf("%q", m),
		} {
			require.ErrorContains(t, err, "the map holds itself")
			require.Less(t, len(err.Error()), 500)
		}
	}

	budgeted := opened(t, index.Options[int, *town]{MemoryBudget: leastBudget, Concurrent: true, CopyValues: true})
	between := index.New[int, *town]()
	between.Set(1, &town{budgeted})
	for _, inner := range []*index.Map[int, *town]{budgeted, between} {
		_, _, err := budgeted.TrySet(1, &town{inner})
		require.ErrorContains(t, err, "without its MemoryBudget")
	}
}

func TestSharedAndDeepMapsAreNoCycle(t *testing.T) {
	shared, root := &town{index.New[int, *town]()}, index.New[int, *town]()
	for range 50 {
		outer := index.New[int, *town]()
		outer.Set(1, &town{root})
		outer.Set(2, shared)
		root = outer
	}
	errs := make([]error, 8)
	var readers sync.WaitGroup
	for i := range errs {
		readers.Go(func() {
			_, jsonErr := root.MarshalJSON()
			_, err := root.MarshalBinary()
			errs[i] = errors.Join(jsonErr, err)
		})
	}
	readers.Wait()
	require.NoError(t, errors.Join(errs...))
}

type grocer struct{ Stock index.Map[string, int] }

func TestMapWithoutAnAddressIsEncoded(t *testing.T) {
	var corner grocer
	corner.Stock.Set("pear", 3)
	shops := map[string]grocer{"corner": corner, "empty": {}}
	text, err := json.Marshal(shops)
	require.NoError(t, err)
	require.Equal(t, `{"corner":{"Stock":{"pear":3}},"empty":{"Stock":{}}}`, string(text))
	var stream bytes.Buffer
	require.NoError(t, gob.NewEncoder(&stream).Encode(shops))
	var fromJSON, fromGob map[string]grocer
	require.NoError(t, errors.Join(json.Unmarshal(text, &fromJSON), gob.NewDecoder(&stream).Decode(&fromGob)))
	for _, got := range []map[string]grocer{shops, fromJSON, fromGob} {
		require.Equal(t, "map[corner:{map[pear:3]} empty:{map[]}]", fmt.Sprint(got))
	}
}

// gatedCodec calls its function as it encodes a value.
type gatedCodec func(int)

func (gate gatedCodec) Append(dst []byte, v int) ([]byte, error) {
	gate(v)
	return append(dst, byte(v)), nil
}

func (gatedCodec) Decode(src []byte) (int, error) { return int(src[0]), nil }

func TestInnerMapMustComeBackAsItWas(t *testing.T) {
	saved := index.New[int, grocer]()
	spilled := opened(t, index.Options[int, grocer]{MemoryBudget: leastBudget})
	for lost, inner := range map[string]*index.Map[string, int]{
		"comparison function": index.NewFunc[string, int](foldingCase),
		"codec":               opened(t, index.Options[string, int]{ValueCodec: gatedCodec(func(int) {})}),
	} {
		saved.Set(1, grocer{*inner})
		_, err := saved.MarshalBinary()
		require.ErrorContains(t, err, "without its "+lost)
		_, _, err = spilled.TrySet(1, grocer{*inner})
		require.ErrorContains(t, err, "without its "+lost)
	}
	var plain grocer
	spilled.Set(0, plain)
	plain.Stock.Set("pear", 3)
	spilled.Set(1, plain)
	file, err := spilled.MarshalBinary()
	require.NoError(t, err)
	require.NoError(t, saved.UnmarshalBinary(file))
	require.Equal(t, "map[0:{map[]} 1:{map[pear:3]}]", saved.String())
}

func TestLaterSaveWins(t *testing.T) {
	started, resumed := make(chan struct{}), make(chan struct{})
	m := opened(t, index.Options[string, int]{Concurrent: true, ValueCodec: gatedCodec(func(v int) {
		if v == 1 {
			close(started)
			<-resumed
		}
	})})
	m.Set("k", 1)
	path, results := filepath.Join(t.TempDir(), "map"), make(chan error)
	go func() { results <- m.Save(path) }()
	<-started
	m.Set("k", 2)
	go func() { results <- m.Save(path) }()
	time.AfterFunc(50*time.Millisecond, func() { close(resumed) }) // a chance for the second save to overtake
	require.NoError(t, errors.Join(<-results, <-results, m.Load(path)))
	require.Equal(t, "map[k:2]", m.String())
}

func TestHugeValueIsRefusedBeforeItIsEncoded(t *testing.T) {
	huge := slices.Repeat([]string{strings.Repeat("x", 1<<20)}, 8192)
	spilled, saved := opened(t, index.Options[int, []string]{MemoryBudget: leastBudget}), index.New[int, []string]()
	saved.Set(1, huge)
	var setErr, saveErr error
	allocated := allocs.Bytes(func() {
		_, _, setErr = spilled.TrySet(1, huge)
		_, saveErr = saved.MarshalBinary()
	})
	require.ErrorIs(t, setErr, index.ErrTooLarge)
	require.ErrorIs(t, saveErr, index.ErrTooLarge)
	require.Less(t, allocated, 8<<20)
}
