package keyenc

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/internal/mem"
)

func testDecodeArray[K any](t *testing.T, draw func(t *rapid.T, text *rapid.Generator[string]) K) {
	encoding, err := ForType(reflect.TypeFor[K]())
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		letters := rapid.SampledFrom([]string{"ab\x02", "abcdefghijklmnop\x00\x01"}).Draw(t, "letters")
		keys, sources := make([]K, rapid.IntRange(1, 5).Draw(t, "count")), []string{}
		for i := range keys {
			keys[i] = draw(t, rapid.StringOfN(rapid.RuneFrom([]rune(letters)), 0, 30, -1))
			sources = append(sources, string(encoding.Append(nil, mem.Cast[byte](&keys[i]))))
		}
		decoded := make([]K, len(keys))
		require.NoError(t, encoding.DecodeArray(sources, mem.First(decoded)))
		require.Equal(t, keys, decoded)

		last := &sources[len(sources)-1]
		*last = (*last)[:rapid.IntRange(0, len(*last)-1).Draw(t, "cut")]
		require.Error(t, encoding.DecodeArray(sources, mem.First(make([]K, len(keys)))))
	})
}

func TestDecodeArrayEqualsDecode(t *testing.T) {
	type ranked struct {
		Score int64 `index:"desc"`
		ID    uint64
		Name  string
	}
	type mixed struct {
		ID   uint64
		Name string
		Flag *bool
	}
	testDecodeArray(t, func(t *rapid.T, text *rapid.Generator[string]) ranked {
		return ranked{rapid.Int64().Draw(t, "score"), rapid.Uint64().Draw(t, "id"), text.Draw(t, "name")}
	})
	testDecodeArray(t, func(t *rapid.T, text *rapid.Generator[string]) mixed {
		return mixed{rapid.Uint64().Draw(t, "id"), text.Draw(t, "name"), rapid.Ptr(rapid.Bool(), true).Draw(t, "flag")}
	})
}
