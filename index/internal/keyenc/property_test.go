package keyenc

import (
	"bytes"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type (
	path    string
	blob    []byte
	digest  [3]byte
	instant time.Time
	address netip.Addr

	pair struct {
		Name string
		Rank int16 `index:"desc"`
	}
	row struct{ Country, Region, County, City, Locality, Street string }

	// everyKind has a column of each kind, mostly at odd offsets.
	everyKind struct {
		Flag   bool
		Small  int8
		Wide   uint64
		_      int32
		Ratio  float32
		Digest digest
		None   [0]byte
		At     instant
		From   address
		Pair   *pair
		Word   string `index:"collate=en-US"`
		Path   path
		Blob   blob
		Point  [2]int16
		Pairs  []pair
		Empty  struct{}
	}

	// wrapped and reversed put another column after a T, which only stays in
	// order if no encoding of a T begins another.
	wrapped[T any] struct {
		First T
		Then  uint8
	}
	reversed[T any] struct {
		First T `index:"desc"`
		Then  uint8
	}
	collated struct {
		Name  string  `index:"desc,collate=en-US"`
		Alias *string `index:"collate=sv"`
		Note  string
	}
	collatedLists struct {
		Names [2]*string `index:"collate=sv"`
		Words []string   `index:"desc,collate=en-US"`
	}
)

func TestEncodingAgreesWithModel(t *testing.T) {
	checkColumn[int8](t)
	checkColumn[int16](t)
	checkColumn[int32](t)
	checkColumn[int64](t)
	checkColumn[uint16](t)
	checkColumn[uintptr](t)
	checkColumn[float32](t)
	checkColumn[float64](t)
	checkColumn[string](t)
	checkColumn[blob](t)
	checkColumn[digest](t)
	checkColumn[[0]byte](t)
	checkColumn[time.Time](t)
	checkColumn[netip.Addr](t)
	checkColumn[struct{}](t)
	checkColumn[pair](t)
	checkColumn[collated](t)
	checkKey[reversed[bool]](t)
	checkKey[reversed[reversed[*path]]](t)
	checkKey[row](t)
	checkKey[everyKind](t)
	checkKey[reversed[*everyKind]](t)
}

func TestListsAgreeWithModel(t *testing.T) {
	checkColumn[[2]int](t)
	checkColumn[[]int8](t)
	checkColumn[[]string](t)
	checkColumn[[2]path](t)
	checkColumn[[]pair](t)
	checkKey[[]bool](t)
	checkKey[[]float32](t)
	checkKey[[]blob](t)
	checkKey[[]struct{}](t)
	checkKey[[3]struct{}](t)
	checkKey[[0]string](t)
	checkKey[[2][]*uint16](t)
	checkKey[wrapped[[2][2]pair]](t)
	checkKey[reversed[[]reversed[[][]int16]]](t)
	checkKey[wrapped[collatedLists]](t)
	checkKey[reversed[[]everyKind]](t)
}

func checkColumn[T any](t *testing.T) {
	checkKey[T](t)
	checkKey[wrapped[T]](t)
	checkKey[reversed[T]](t)
	if !testing.Short() {
		checkKey[wrapped[*T]](t)
		checkKey[reversed[*T]](t)
	}
}

func checkKey[K any](t *testing.T) {
	t.Run(reflect.TypeFor[K]().String(), func(t *testing.T) {
		plan := planFor[K](t)
		rapid.Check(t, func(t *rapid.T) {
			var a, b K
			drawLike(t, reflect.ValueOf(&a).Elem(), reflect.Value{}, false)
			drawLike(t, reflect.ValueOf(&b).Elem(), reflect.ValueOf(&a).Elem(), false)
			checkPair(t, plan, a, b)
			checkPair(t, plan, b, a)
		})
	})
}

func checkPair[K any](t require.TestingT, plan *Plan[K], a, b K) {
	cellsA, cellsB := cells(a), cells(b)
	encodedA, encodedB := plan.Append(nil, a), plan.Append(nil, b)
	require.Equal(t, compareCells(cellsA, cellsB), bytes.Compare(encodedA, encodedB), "order of %v and %v", a, b)
	require.Equal(t, "kept"+string(encodedA), string(plan.Append([]byte("kept"), a)))

	decoded, err := plan.Decode(string(encodedA))
	require.NoError(t, err)
	require.Zero(t, compareCells(cellsA, cells(decoded)), "%v came back as %v", a, decoded)

	prefix, err := plan.AppendPrefix(nil, a)
	matches, meaningful := matchesPrefix(cellsB, cellsA)
	require.Equal(t, meaningful, err == nil, "AppendPrefix: %v", err)
	if meaningful {
		require.Equal(t, matches, bytes.HasPrefix(encodedB, prefix), "%v in Prefix(%v)", b, a)
	}

	most := -1
	if typ := reflect.TypeFor[K](); isList(typ, reflect.Array) {
		most = typ.Len()
	} else if typ.Kind() == reflect.Struct && typ != timeType && typ != addrType {
		most = typ.NumField()
	}
	for n := range most + 1 {
		leading, err := plan.AppendLeading(nil, a, n)
		require.NoError(t, err)
		same := compareCells(leadingCells(cellsA, n), leadingCells(cellsB, n)) == 0
		require.Equal(t, same, bytes.HasPrefix(encodedB, leading), "%v in Leading(%v, %d)", b, a, n)
	}
	_, err = plan.AppendLeading(nil, a, most+1)
	require.Error(t, err)
}

func planFor[K any](t testing.TB) *Plan[K] {
	t.Helper()
	plan, err := For[K]()
	require.NoError(t, err)
	return plan
}

// FuzzText checks arbitrary text in each kind of column that holds it.
func FuzzText(f *testing.F) {
	type key struct {
		Up   string
		Down []byte `index:"desc"`
	}
	plan := planFor[key](f)
	words := planFor[collated](f)
	f.Add("", "\x00", "\xff", "\xff\x01")
	f.Add("0123456789", "0123456789", "abcdefgh\x00", "abcdefgh")
	f.Fuzz(func(t *testing.T, upA, upB, downA, downB string) {
		checkPair(t, plan, key{upA, []byte(downA)}, key{upB, []byte(downB)})

		k := collated{Name: upA, Alias: &downA}
		decoded, err := words.Decode(string(words.Append(nil, k)))
		require.NoError(t, err)
		require.Equal(t, k, decoded)
	})
}

// FuzzDecode checks that any bytes give an error or a usable key.
func FuzzDecode(f *testing.F) {
	plan := planFor[wrapped[reversed[*everyKind]]](f)
	var k wrapped[reversed[*everyKind]]
	f.Add(plan.Append(nil, k))
	k.First.First = &everyKind{From: address(netip.MustParseAddr("fe80::1%a")), Pair: &pair{Name: "\x00"}, Word: "é"}
	f.Add(plan.Append(nil, k))
	k.First.First.Pairs = []pair{{"a", 1}, {}}
	f.Add(plan.Append(nil, k))
	lists := planFor[[][]*everyKind](f)
	f.Add(lists.Append(nil, [][]*everyKind{{nil, k.First.First}, nil}))
	f.Fuzz(func(t *testing.T, src []byte) {
		if decoded, err := plan.Decode(string(src)); err == nil {
			checkPair(t, plan, decoded, decoded)
		}
		if decoded, err := lists.Decode(string(src)); err == nil {
			checkPair(t, lists, decoded, decoded)
		}
	})
}
