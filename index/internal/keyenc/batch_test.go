package keyenc

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

func TestDecodeArrayEqualsDecode(t *testing.T) {
	type key struct {
		Score int64 `index:"desc"`
		Name  string
		ID    uint64
		Flag  *bool
		Last  string
	}
	encoding, err := ForType(reflect.TypeFor[key]())
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("abcdefghij\x00\x01\x02")), 0, 20, -1)
		keys, sources := make([]key, rapid.IntRange(1, 70).Draw(t, "count")), []string{}
		for i := range keys {
			keys[i] = key{
				rapid.Int64().Draw(t, "score"), text.Draw(t, "name"), rapid.Uint64().Draw(t, "id"),
				rapid.Ptr(rapid.Bool(), true).Draw(t, "flag"), text.Draw(t, "last"),
			}
			sources = append(sources, string(encoding.Append(nil, raw.Cast[byte](&keys[i]))))
		}
		decoded := make([]key, len(keys))
		require.NoError(t, encoding.DecodeArray(sources, raw.First(decoded)))
		require.Equal(t, keys, decoded)

		last := &sources[len(sources)-1]
		*last = (*last)[:rapid.IntRange(0, len(*last)-1).Draw(t, "cut")]
		require.Error(t, encoding.DecodeArray(sources, raw.First(make([]key, len(keys)))))
	})
}
