package keyenc

import (
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
	"unique"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

func hexOf[K any](t *testing.T, k K) string {
	return fmt.Sprintf("% X", planFor[K](t).Append(nil, k))
}

func TestDocumentedFormats(t *testing.T) {
	type visit struct {
		Site  uint16
		Page  string
		Score *int8 `index:"desc"`
	}
	score := int8(3)
	assert.Equal(t, "00 07 61 62 00 FE 7C", hexOf(t, visit{7, "ab", &score}))
	assert.Equal(t, "00 07 00 FF", hexOf(t, visit{Site: 7}))
	assert.Equal(t, "01 01 01 02 02 00 00", hexOf(t, wrapped[string]{First: "\x00\x01\x02"}))
	assert.Equal(t, "00 01 FF", hexOf(t, path("\x00\x01\xff")))
	assert.Equal(t, "00 01 FF", hexOf(t, blob{0, 1, 255}))
	assert.Equal(t, "00 01 FF", hexOf(t, digest{0, 1, 255}))
	assert.Equal(t, "00 07 00 08", hexOf(t, [2]uint16{7, 8}))
	assert.Equal(t, "01 61 00 01 00 00", hexOf(t, []string{"a", ""}))
	assert.Equal(t, "7F FF FF FE", hexOf(t, int32(-2)))
	assert.Equal(t, "BF 80 00 00", hexOf(t, float32(1)))
	assert.Equal(t, "00 00 00 00", hexOf(t, float32(math.NaN())))
	assert.Equal(t, "80 00 00 00 00 00 00 00 00 00 00 05", hexOf(t, time.Time{}.Add(5)))
	assert.Equal(t, "04 0A 00 00 01", hexOf(t, netip.MustParseAddr("10.0.0.1")))
}

func roundTrip[K any](t *testing.T, k K) K {
	plan := planFor[K](t)
	decoded, err := plan.Decode(string(plan.Append(nil, k)))
	require.NoError(t, err)
	return decoded
}

func TestTimeIsOnlyItsInstant(t *testing.T) {
	now := time.Now()
	assert.Equal(t, hexOf(t, now), hexOf(t, now.Round(0).In(time.FixedZone("east", 3600))))
	assert.Equal(t, now.Round(0).UTC(), roundTrip(t, now))
	assert.Equal(t, time.Time{}, roundTrip(t, time.Time{}))
}

func TestUnexportedAndForeignFields(t *testing.T) {
	type key struct {
		pair
		id   int
		at   time.Time
		data []byte
		_    [0]func()
		peer netip.AddrPort
		link url.URL
	}
	k := key{
		pair: pair{"a", 1}, id: -5, at: time.Unix(9, 9).UTC(), data: []byte{0},
		peer: netip.MustParseAddrPort("10.0.0.1:80"), link: url.URL{Host: "example.com", User: url.User("me")},
	}
	assert.Equal(t, k, roundTrip(t, k))
}

func TestEscapeAtEveryPosition(t *testing.T) {
	for n := range 26 {
		for i := range n {
			for _, special := range []string{"\x00", "\x01"} {
				k := row{Country: strings.Repeat("\x02", i) + special + strings.Repeat("\x81", n-i-1), Street: "end"}
				require.Equal(t, k, roundTrip(t, k))
			}
		}
	}
}

func TestDecodedPointersSurviveCollection(t *testing.T) {
	type key struct {
		Name  *string
		Pair  *pair `index:"desc"`
		Blob  *blob
		Names []string
		Pairs []*pair
	}
	name := "\x00 is decoded into memory of its own"
	k := key{&name, &pair{name, 1}, &blob{1, 2, 3}, []string{name, name}, []*pair{nil, {name, 2}}}
	var kept []key
	for i := range 300 {
		kept = append(kept, roundTrip(t, k))
		if i%100 == 0 {
			runtime.GC()
		}
	}
	for _, decoded := range kept {
		require.Equal(t, k, decoded)
	}
}

func TestDecodeRefusesWrongLengths(t *testing.T) {
	plan := planFor[everyKind](t)
	encoded := string(plan.Append(nil, everyKind{
		From: address(netip.MustParseAddr("fe80::1%a")), Pair: &pair{Name: "\x00"}, Word: "é", Blob: blob{1},
		Pairs: []pair{{"a", 1}, {}},
	}))
	for n := range len(encoded) {
		_, err := plan.Decode(encoded[:n])
		require.ErrorContains(t, err, "not the encoding of a keyenc.everyKind key")
	}
	_, err := plan.Decode(encoded + "\x00")
	require.Error(t, err)
}

func TestCollationFromManyGoroutines(t *testing.T) {
	type key struct {
		Word string `index:"collate=en-US"`
	}
	plan := planFor[key](t)
	// The collation ignores U+200B, so only the tie-break tells two of these apart.
	sorted := []string{"", "a", "A", "ä", "ab", "a\u200bb", "Z"}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for n := range 600 {
				i := n % (len(sorted) - 1)
				assert.Less(t, string(plan.Append(nil, key{sorted[i]})), string(plan.Append(nil, key{sorted[i+1]})))
			}
		})
	}
	group.Wait()
}

func refusal[K any]() error {
	_, err := For[K]()
	return err
}

func TestUnsupportedTypesAskForCodec(t *testing.T) {
	type list struct{ Next *list }
	type loop *loop
	type tree struct{ Children []tree }
	type nest []nest
	type amount big.Int
	type ring [1]*ring
	for _, c := range []struct {
		err  error
		want string
	}{
		{refusal[bool](), "key type bool"},
		{refusal[*int](), "key type *int"},
		{refusal[any](), "key type interface {}"},
		{refusal[[]any](), "key type []interface {}: its element (interface {})"},
		{refusal[[0]func()](), "its element (func())"},
		{refusal[[]wrapped[[2]chan int]](), "field First (chan int)"},
		{refusal[tree](), "field Children (keyenc.tree) is recursive"},
		{refusal[nest](), "its element (keyenc.nest) is recursive"},
		{refusal[wrapped[ring]](), "field First (keyenc.ring) is recursive"},
		{refusal[struct{ owners [][1]*int }](), "field owners (*int) is an unexported pointer"},
		{refusal[wrapped[*big.Float]](), "field First (big.Float) has a Cmp method"},
		{refusal[[]big.Rat](), "its element (big.Rat) has a Cmp method"},
		{refusal[complex128](), "key type complex128"},
		{refusal[list](), "field Next (keyenc.list) is recursive"},
		{refusal[wrapped[loop]](), "field First (keyenc.loop)"},
		{refusal[wrapped[**int]](), "field First (**int)"},
		{refusal[wrapped[*reversed[map[int]int]]](), "field First.First (map[int]int)"},
		{refusal[big.Int](), "it has a Cmp method"},
		{refusal[amount](), "field abs (big.nat) would not sort by value"},
		{refusal[unique.Handle[string]](), "field value (*string) is an unexported pointer"},
	} {
		assert.ErrorContains(t, c.err, c.want)
		assert.ErrorContains(t, SuggestCodec(c.err, "Options.KeyCodec"), "Options.KeyCodec is needed")
	}
}

func TestWrongTagsAreNamed(t *testing.T) {
	type unknown struct {
		A int `index:"down"`
	}
	type twice struct {
		A int `index:"desc,desc"`
	}
	type noLanguage struct {
		A string `index:"collate="`
	}
	type number struct {
		A *int `index:"collate=en"`
	}
	type nested struct {
		A pair `index:"collate=en"`
	}
	assert.ErrorContains(t, refusal[wrapped[unknown]](), "field First.A: tag `index:\"down\"`: option \"down\" is unknown")
	assert.ErrorContains(t, refusal[twice](), `"desc" is unknown or repeated`)
	assert.ErrorContains(t, refusal[noLanguage](), "does not name a language")
	assert.ErrorContains(t, refusal[number](), "field A: tag option collate needs a string, not int")
	assert.ErrorContains(t, refusal[nested](), "collate needs a string, not keyenc.pair")

	_, err := parseTag(`json:"a" index:desc`)
	assert.ErrorContains(t, err, "malformed")
}

func TestMeaninglessSpansAreExplained(t *testing.T) {
	type key struct {
		Code string
		Name *string `index:"collate=de"`
	}
	plan := planFor[key](t)
	_, err := plan.AppendPrefix(nil, key{})
	assert.ErrorContains(t, err, "Name, is collated")
	for _, columns := range []int{-1, 3} {
		_, err = plan.AppendLeading(nil, key{}, columns)
		assert.ErrorContains(t, err, "allows 0 to 2")
	}
	_, err = planFor[digest](t).AppendPrefix(nil, digest{})
	assert.ErrorContains(t, err, "not a string or []byte")
	_, err = planFor[time.Time](t).AppendLeading(nil, time.Time{}, 0)
	assert.ErrorContains(t, err, "not a struct of columns")
}

func TestNothingMovesToTheHeap(t *testing.T) {
	type key struct {
		Name string `index:"desc"`
		Rank *int
		At   time.Time
		From netip.Addr
		Data []byte
		Path []string
		Cell [2]int
	}
	plan, from := planFor[key](t), netip.MustParseAddr("fe80::1%eth0")
	assert.Zero(t, allocs.Count(10, func() {
		var buffer [128]byte
		rank, data := 7, [3]byte{0, 1, 2}
		k := key{string(data[:]), &rank, time.Unix(1, 2), from, data[:], []string{"a", "b"}, [2]int{}}
		plan.Append(buffer[:0], k)
		_, _ = plan.AppendPrefix(buffer[:0], k)
		_, _ = plan.AppendLeading(buffer[:0], k, 2)
	}))

	rows := planFor[row](t)
	encoded := string(rows.Append(nil, sampleRow))
	assert.Zero(t, allocs.Count(10, func() { _, _ = rows.Decode(encoded) }))
}

var sampleRow = row{Country: "GB", Region: "England", County: "Gloucestershire", City: "Stow-on-the-Wold"}

func BenchmarkAppendRow(b *testing.B) {
	plan, buffer := planFor[row](b), make([]byte, 0, 128)
	for b.Loop() {
		plan.Append(buffer, sampleRow)
	}
}

func BenchmarkDecodeRow(b *testing.B) {
	plan := planFor[row](b)
	encoded := string(plan.Append(nil, sampleRow))
	for b.Loop() {
		_, _ = plan.Decode(encoded)
	}
}
