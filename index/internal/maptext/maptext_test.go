package maptext

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/internal/mem"
)

func typesOf[K, V any]() Types { return Types{reflect.TypeFor[K](), reflect.TypeFor[V]()} }

func entriesOf[K, V any](keys []K, values []V) Entries {
	return func(yield func(k, v *byte) bool) {
		for i := range keys {
			if !yield(mem.Cast[byte](&keys[i]), mem.Cast[byte](&values[i])) {
				return
			}
		}
	}
}

func always[T any](T) bool { return true }

func printed[K, V any](keys []K, values []V) string {
	text, _ := String(typesOf[K, V](), len(keys), entriesOf(keys, values), always)
	return text
}

func unmarshal[K, V any](text string) ([]K, []V, error) {
	keys, values, n, err := UnmarshalJSON(typesOf[K, V](), []byte(text))
	return mem.Slice[K](keys, n), mem.Slice[V](values, n), err
}

// roundTrip returns the JSON of the entries, having checked that it decodes to them.
func roundTrip[K, V any](t require.TestingT, keys []K, values []V) string {
	text, err := MarshalJSON(typesOf[K, V](), entriesOf(keys, values), always)
	require.NoError(t, err)
	gotKeys, gotValues, err := unmarshal[K, V](string(text))
	require.NoError(t, err)
	require.Equal(t, keys, gotKeys)
	require.Equal(t, values, gotValues)
	return string(text)
}

func sorted[V any](m map[string]V) (keys []string, values []V) {
	keys = slices.Sorted(maps.Keys(m))
	for _, k := range keys {
		values = append(values, m[k])
	}
	return keys, values
}

func TestTextEqualsThatOfABuiltInMap(t *testing.T) {
	type value struct {
		N     int8
		Bytes []byte
		Tags  map[uint8]string
	}
	rapid.Check(t, func(t *rapid.T) {
		model := rapid.MapOfN(rapid.String(), rapid.Make[value](), 0, 20).Draw(t, "map")
		keys, values := sorted(model)
		want, err := json.Marshal(model)
		require.NoError(t, err)
		got, err := json.Marshal(json.RawMessage(roundTrip(t, keys, values)))
		require.NoError(t, err)
		require.Equal(t, string(want), string(got))
		require.Equal(t, fmt.Sprint(model), printed(keys, values))
	})
}

func TestStringPrintsElementsAsFmtDoes(t *testing.T) {
	model := map[string]any{"bytes": []byte("a"), "nil": nil, "pointer": &struct{ A int }{}, "stringer": time.Second}
	keys, values := sorted(model)
	assert.Equal(t, fmt.Sprint(model), printed(keys, values))
}

func TestStringStopsAfterAHundred(t *testing.T) {
	hundred := "map[0:false" + strings.Repeat(" 0:false", 99)
	for n, want := range map[int]string{100: hundred + "]", 101: hundred + " ... 1 more]", 350: hundred + " ... 250 more]"} {
		assert.Equal(t, want, printed(make([]byte, n), make([]bool, n)))
	}
}

func TestKeysDecideTheForm(t *testing.T) {
	type point struct{ X, Y int }
	ab := []string{"a", "b"}
	assert.Equal(t, `{"9":"a","-10":"b"}`, roundTrip(t, []int8{9, -10}, ab))
	assert.Equal(t, `{"0":"a","18446744073709551615":"b"}`, roundTrip(t, []uint64{0, math.MaxUint64}, ab))
	assert.Equal(t, `{"":"a","::1":"b"}`, roundTrip(t, []netip.Addr{{}, netip.IPv6Loopback()}, ab))
	assert.Equal(t, `{"":"a","7":"b"}`, roundTrip(t, []*big.Int{nil, big.NewInt(7)}, ab))
	assert.Equal(t, `{"k":7}`, roundTrip(t, []string{"k"}, []big.Int{*big.NewInt(7)}))
	assert.Equal(t, `[[0.5,"a"],[2,"b"]]`, roundTrip(t, []float64{0.5, 2}, ab))
	assert.Equal(t, `[[{"X":1,"Y":2},null]]`, roundTrip(t, []point{{1, 2}}, []*int{nil}))
	assert.Equal(t, `[["AQ==",{}]]`, roundTrip(t, [][]byte{{1}}, []struct{}{{}}))
	assert.Equal(t, `[["::1",1]]`, roundTrip(t, []net.IP{net.IPv6loopback}, []int{1}))
	assert.Equal(t, `[]`, roundTrip[any, int](t, nil, nil))

	_, err := MarshalJSON(typesOf[string, float64](), entriesOf([]string{"k"}, []float64{math.NaN()}), always)
	assert.EqualError(t, err, `key "k": json: unsupported value: NaN`)
}

func TestDecodingTakesEitherForm(t *testing.T) {
	for _, text := range []string{` {"2": [1], "1": null, "2": [3]} `, `[[2,[1]],[1,null],[2,[3]]]`} {
		keys, values, err := unmarshal[int, []int](text)
		require.NoError(t, err)
		assert.Equal(t, []int{2, 1}, keys)
		assert.Equal(t, [][]int{{3}, nil}, values)
	}
	for _, text := range []string{`null`, ` null `, `{}`, `[]`} {
		keys, _, err := unmarshal[float64, int](text)
		assert.NoError(t, err)
		assert.Empty(t, keys)
	}
}

func TestBadJSONGivesNoEntries(t *testing.T) {
	for text, want := range map[string]string{
		``:                         "unexpected end",
		`{"1":1`:                   "unexpected end",
		`{"1":1} {}`:               "after top-level value",
		`"text"`:                   `not "text"`,
		`{"1":1,"300":2}`:          `entry 1: key "300": strconv.ParseInt`,
		`{"1":1,"2":"x"}`:          `entry 1: key "2": json: cannot unmarshal string`,
		`[[1,1],[2]]`:              "entry 1: not a [key, value]: it has 1 elements",
		`[[1,1],[2,2,2]]`:          "it has 3 elements",
		`[[1,1],null]`:             "it has 0 elements",
		`[[1,1],[null,2]]`:         "key cannot be null",
		`[[1,1],2]`:                "not a [key, value]",
		`[[1,1],["two",2]]`:        "cannot unmarshal string",
		`[[1,1],[2,0.5]]`:          "cannot unmarshal number",
		strings.Repeat("[", 1<<20): "exceeded max depth",
	} {
		keys, _, err := unmarshal[int8, int](text)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, keys)
	}
	_, _, err := unmarshal[float64, int](`{"1":1}`)
	assert.ErrorContains(t, err, "a float64 cannot be a name in an object")
}
