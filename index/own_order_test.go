package index

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

// An edition sorts after its pre-releases, which its fields do not.
type edition struct {
	Major int
	Pre   string
}

func (a edition) Compare(b edition) int {
	return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(cmp.Or(a.Pre, "~"), cmp.Or(b.Pre, "~")))
}

var sortedEditions = []edition{{1, "alpha"}, {1, "beta"}, {1, ""}, {2, "rc"}, {2, ""}}

// Each of these sorts by falling N, with a method of another shape.
type (
	fallingByValue        struct{ N int }
	fallingByPointer      struct{ N int }
	fallingToPointer      struct{ N int }
	fallingFromPointer    struct{ N int }
	fallingByLess         struct{ N int }
	fallingByPointerLess  struct{ N int }
	fallingByItem         struct{ N int }
	fallingByPointerItem  struct{ N int }
	fallingByDefinedOrder struct{ N int }
	fallingGeneric[T any] struct{ N int }

	lesser       interface{ Less(than lesser) bool }
	definedOrder int8
)

func (a fallingByValue) Compare(b fallingByValue) int             { return b.N - a.N }
func (a fallingByValue) Less(b fallingByValue) bool               { return a.N < b.N } // Compare comes first
func (a *fallingByPointer) Cmp(b *fallingByPointer) int           { return b.N - a.N }
func (a fallingToPointer) Compare(b *fallingToPointer) int        { return b.N - a.N }
func (a *fallingFromPointer) Compare(b fallingFromPointer) int    { return b.N - a.N }
func (a fallingByLess) Less(b fallingByLess) bool                 { return a.N > b.N }
func (a *fallingByPointerLess) Less(b *fallingByPointerLess) bool { return a.N > b.N }
func (a fallingByItem) Less(b lesser) bool                        { return a.N > b.(fallingByItem).N }
func (a *fallingByPointerItem) Less(b lesser) bool                { return a.N > b.(*fallingByPointerItem).N }
func (a fallingGeneric[T]) Compare(b fallingGeneric[T]) int       { return b.N - a.N }

func (a fallingByDefinedOrder) Compare(b fallingByDefinedOrder) definedOrder {
	return definedOrder(cmp.Compare(b.N, a.N))
}

// requireKeyOrder checks that m, once given the keys in a shuffled order, holds them as they are listed.
func requireKeyOrder[K any](t *testing.T, m *Map[K, int], sorted ...K) {
	t.Helper()
	for _, i := range shuffled(len(sorted)) {
		m.Set(sorted[i], i)
	}
	requireRankedKeys(t, m, sorted...)
}

// requireRankedKeys checks that m holds these keys in this order, each with its rank as its value.
func requireRankedKeys[K any](t *testing.T, m *Map[K, int], sorted ...K) {
	t.Helper()
	require.NoError(t, m.Check())
	require.Equal(t, sorted, slices.Collect(m.Keys()))
	for i, k := range sorted {
		v, found := m.Get(k)
		require.True(t, found && v == i && m.Below(k).Len() == i, "key %v", k)
	}
}

// checkFalling returns how many objects a lookup allocates.
func checkFalling[K ~struct{ N int }](t *testing.T) int {
	t.Helper()
	sorted := make([]K, 300)
	for i := range sorted {
		sorted[i] = K{N: -i}
	}
	var zero Map[K, int]
	require.Zero(t, zero.From(sorted[0]).From(sorted[1]).Len())
	requireKeyOrder(t, &zero, sorted...)
	requireKeyOrder(t, zero.Clone(), sorted...)
	requireKeyOrder(t, mustOpen(t, Options[K, int]{Concurrent: true}), sorted...)

	_, err := Open(Options[K, int]{MemoryBudget: mib, SpillDir: t.TempDir()})
	require.ErrorContains(t, err, "cannot give its order under a MemoryBudget")
	return allocs.Count(10, func() { zero.Get(sorted[7]) })
}

func TestEachShapeOfMethodOrdersItsKeys(t *testing.T) {
	require.Zero(t, checkFalling[fallingByValue](t))
	require.Zero(t, checkFalling[fallingByLess](t))
	require.Zero(t, checkFalling[fallingGeneric[string]](t))
	// These borrow from a sync.Pool, which drops some objects under the race detector.
	const fewerThanComparisons = 6
	require.Less(t, checkFalling[fallingByPointer](t), fewerThanComparisons)
	require.Less(t, checkFalling[fallingToPointer](t), fewerThanComparisons)
	require.Less(t, checkFalling[fallingFromPointer](t), fewerThanComparisons)
	require.Less(t, checkFalling[fallingByPointerLess](t), fewerThanComparisons)
	checkFalling[fallingByItem](t)
	checkFalling[fallingByPointerItem](t)
	checkFalling[fallingByDefinedOrder](t)
}

type (
	bulkyEdition struct {
		edition
		Notes [200]byte
	}
	newestFirst time.Time
)

func (a bulkyEdition) Compare(b bulkyEdition) int { return a.edition.Compare(b.edition) }
func (a newestFirst) Less(b newestFirst) bool     { return time.Time(a).After(time.Time(b)) }

func TestOwnOrderOfUnusualStructs(t *testing.T) {
	requireKeyOrder(t, new(Map[edition, int]), sortedEditions...)
	requireKeyOrder(t, new(Map[bulkyEdition, int]), bulkyEdition{edition: sortedEditions[1]}, bulkyEdition{edition: sortedEditions[2]})
	requireKeyOrder(t, new(Map[newestFirst, int]), newestFirst(time.Unix(2, 0)), newestFirst(time.Unix(1, 0)))
	requireKeyOrder(t, new(Map[big.Int, int]), *big.NewInt(-5), *big.NewInt(3), *new(big.Int).Lsh(big.NewInt(1), 70))
}

func TestFunctionAndCodecOverrideOwnOrder(t *testing.T) {
	one, two := fallingByValue{1}, fallingByValue{2}
	requireKeyOrder(t, new(Map[fallingByValue, int]), two, one)
	requireKeyOrder(t, NewFunc[fallingByValue, int](func(a, b fallingByValue) int { return a.N - b.N }), one, two)
	requireKeyOrder(t, mustOpen(t, Options[fallingByValue, int]{KeyCodec: keysAsJSON[fallingByValue]{}}), one, two)
}

// These have a method, and sort by their fields or bytes all the same.
type (
	taggedEdition struct {
		Major int `index:""`
		Pre   string
	}
	stamped struct {
		time.Time
		ID int
	}
	notAnOrder   struct{ N int }
	fallingInt   int
	fallingBytes [2]byte
	holdsAnItem  struct {
		fallingInt
		ID int
	}
)

func (a taggedEdition) Compare(b taggedEdition) int { return edition(a).Compare(edition(b)) }
func (a notAnOrder) Compare(b notAnOrder) bool      { return a == b }
func (a notAnOrder) Less(n int) bool                { return a.N > n }
func (a fallingInt) Less(b lesser) bool             { return a > b.(fallingInt) }
func (a fallingBytes) Compare(b fallingBytes) int   { return slices.Compare(b[:], a[:]) }

func TestKeysThatKeepTheBuiltInOrder(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		early, late := time.Unix(1, 0).UTC(), time.Unix(2, 0).UTC()
		peer := netip.MustParseAddrPort
		requireOpenedOrder(t, budget, taggedEdition{1, ""}, taggedEdition{1, "alpha"})
		requireOpenedOrder(t, budget, stamped{early, 1}, stamped{early, 2}, stamped{late, 0})
		requireOpenedOrder(t, budget, notAnOrder{1}, notAnOrder{2})
		requireOpenedOrder(t, budget, fallingInt(1), fallingInt(2))
		requireOpenedOrder(t, budget, fallingBytes{1}, fallingBytes{2})
		requireOpenedOrder(t, budget, holdsAnItem{1, 1}, holdsAnItem{1, 2}, holdsAnItem{2, 0})
		requireOpenedOrder(t, budget, early, late)
		requireOpenedOrder(t, budget, peer("9.0.0.1:80").Addr(), peer("[::1]:80").Addr())
		requireOpenedOrder(t, budget, peer("9.0.0.1:80"), peer("9.0.0.1:443"), peer("[::1]:1"))
	})
}

func requireOpenedOrder[K any](t *testing.T, budget int64, sorted ...K) {
	t.Helper()
	requireKeyOrder(t, mustOpen(t, Options[K, int]{MemoryBudget: budget}), sorted...)
}

func keyRefusal[K any]() error {
	_, err := Open(Options[K, int]{})
	return err
}

type packagedEdition struct {
	Name    string
	Edition edition
}

func TestOwnOrderIsRefusedAsAColumn(t *testing.T) {
	type reversed struct {
		Edition *edition `index:"desc"`
	}
	_, underBudget := Open(Options[edition, int]{MemoryBudget: mib, SpillDir: t.TempDir()})
	var zero Map[packagedEdition, int]
	for _, c := range []struct {
		err  error
		want string
	}{
		{underBudget, "it has a Compare method"},
		{keyRefusal[packagedEdition](), "field Edition (index.edition) has a Compare method"},
		{Try(func() { zero.Set(packagedEdition{}, 1) }), "field Edition"},
		{keyRefusal[reversed](), "field Edition"},
		{keyRefusal[[]edition](), "its element (index.edition)"},
		{keyRefusal[[2]fallingByPointer](), "has a Cmp method"},
		{keyRefusal[struct{ edition }](), "field edition"},
		{keyRefusal[struct{ fallingByItem }](), "has a Less method"},
	} {
		for _, want := range []string{c.want, "Options.KeyCodec", "NewFunc", "tag"} {
			require.ErrorContains(t, c.err, want)
		}
	}
	var m Map[edition, int]
	require.ErrorContains(t, Try(func() { m.Leading(edition{}, 1) }), "their own method")
}

// keysAsJSON orders keys as their JSON sorts.
type keysAsJSON[K any] struct{}

func (keysAsJSON[K]) Append(dst []byte, k K) ([]byte, error) {
	encoded, err := json.Marshal(k)
	return append(dst, encoded...), err
}

func (keysAsJSON[K]) Decode(src []byte) (k K, err error) {
	err = json.Unmarshal(src, &k)
	return k, err
}

// editionCodec has the order of edition.Compare, for one-digit numbers.
type editionCodec struct{}

func (editionCodec) Append(dst []byte, e edition) ([]byte, error) {
	return fmt.Append(dst, e.Major, cmp.Or(e.Pre, "~")), nil
}

func (editionCodec) Decode(src []byte) (edition, error) {
	e := edition{Major: int(src[0] - '0')}
	if src[1] != '~' {
		e.Pre = string(src[1:])
	}
	return e, nil
}

// requireKeptFile loads a file that the first release saved, then saves and loads it again.
// The kept files must never be written again.
func requireKeptFile[K any](t *testing.T, name string, m *Map[K, int], sorted ...K) {
	t.Helper()
	require.NoError(t, m.Load("testdata/v1/"+name+".fpb"))
	requireRankedKeys(t, m, sorted...)
	saved, err := m.MarshalBinary()
	require.NoError(t, err)
	m.Clear()
	require.NoError(t, m.UnmarshalBinary(saved))
	requireRankedKeys(t, m, sorted...)
}

func TestReleasedFilesWithOwnOrder(t *testing.T) {
	e := sortedEditions
	requireKeptFile(t, "own-order", new(Map[edition, int]), e...)
	requireKeptFile(t, "own-order", NewFunc[edition, int](edition.Compare), e...)
	requireKeptFile(t, "own-order", mustOpen(t, Options[edition, int]{MemoryBudget: mib, KeyCodec: editionCodec{}}), e...)

	tagged := mustOpen(t, Options[taggedEdition, int]{MemoryBudget: mib})
	require.NoError(t, tagged.Load("testdata/v1/own-order.fpb"))
	require.Equal(t, []int{2, 0, 1, 4, 3}, slices.Collect(tagged.Values()))

	requireKeptFile(t, "own-order-column", NewFunc[packagedEdition, int](func(a, b packagedEdition) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.Edition.Compare(b.Edition))
	}), packagedEdition{"a", e[0]}, packagedEdition{"a", e[2]}, packagedEdition{"b", e[3]})

	coded := mustOpen(t, Options[packagedEdition, int]{MemoryBudget: mib, KeyCodec: keysAsJSON[packagedEdition]{}})
	require.NoError(t, coded.Load("testdata/v1/own-order-column.fpb"))
	require.Equal(t, []int{1, 0, 2}, slices.Collect(coded.Values()))
}

func TestReleasedFileOfIPPrefixes(t *testing.T) {
	if _, ordered := any(netip.Prefix{}).(interface{ Compare(netip.Prefix) int }); !ordered {
		t.Skip("netip.Prefix has a Compare method from Go 1.26")
	}
	p := netip.MustParsePrefix
	requireKeptFile(t, "ip-prefix", new(Map[netip.Prefix, int]), p("10.0.0.9/8"), p("10.0.0.0/16"), p("2001:db8::/32"))

	coded := mustOpen(t, Options[netip.Prefix, int]{MemoryBudget: mib, KeyCodec: keysAsJSON[netip.Prefix]{}})
	require.NoError(t, coded.Load("testdata/v1/ip-prefix.fpb"))
	require.Equal(t, []int{1, 0, 2}, slices.Collect(coded.Values()))
}
