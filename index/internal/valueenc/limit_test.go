package valueenc

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/internal/allocs"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

const mib = 1 << 20

func checkRefused[V any](t *testing.T, v V, mostAllocated int) {
	t.Helper()
	codec := codecFor[V](t)
	var err error
	allocated := allocs.Bytes(func() { _, err = codec.Append(nil, v) })
	require.ErrorIs(t, err, fault.ErrTooLarge)
	assert.Less(t, allocated, mostAllocated, "%T", v)
}

func TestSharedPartsAreMeasuredBeforeTheyAreCopied(t *testing.T) {
	const times = 8192
	text, words := strings.Repeat("x", mib), new([mib / 8]int64)
	shared := map[int]string{}
	for i := range times {
		shared[i] = text
	}
	checkRefused(t, slices.Repeat([]string{text}, times), 8*mib)
	checkRefused(t, [times]string(slices.Repeat([]string{text}, times)), 8*mib)
	checkRefused(t, slices.Repeat([][]int64{words[:]}, times), 8*mib)
	checkRefused(t, slices.Repeat([]struct{ P *[mib / 8]int64 }{{words}}, times), 8*mib)
	checkRefused(t, shared, 8*mib)
	checkRefused(t, slices.Repeat([]map[int]string{{1: text}}, times), 8*mib)
	checkRefused(t, slices.Repeat([][][]bool{slices.Repeat([][]bool{make([]bool, times)}, times)}, times), 16*mib)
}

func TestMethodsAreCalledOnlyUpToTheLimit(t *testing.T) {
	v := slices.Repeat([]keeper{{make([]byte, 1024)}}, 8192)
	plan, err := PlanFor(reflect.TypeOf(v))
	require.NoError(t, err)
	allocated := allocs.Bytes(func() { _, err = plan.AppendArray(nil, mem.Cast[byte](&v), 1, 10_000) })
	require.ErrorIs(t, err, fault.ErrTooLarge)
	assert.Less(t, allocated, 100_000)
}

func TestLimitIsExact(t *testing.T) {
	plan, err := PlanFor(reflect.TypeFor[everyKind]())
	require.NoError(t, err)
	large := make([]byte, smallBytes+1, 2*smallBytes) // so that each loop measures
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.Make[everyKind]().Draw(t, "value")
		encoded, err := plan.AppendArray(nil, mem.Cast[byte](&v), 1, mib)
		require.NoError(t, err)
		for _, dst := range [][]byte{nil, large} {
			out, err := plan.AppendArray(dst, mem.Cast[byte](&v), 1, len(encoded))
			require.NoError(t, err)
			require.Equal(t, encoded, out[len(dst):])
			_, err = plan.AppendArray(dst, mem.Cast[byte](&v), 1, len(encoded)-1)
			require.ErrorIs(t, err, fault.ErrTooLarge)
		}
	})
}

// bulky is far larger than its shortest encoding, which it refuses.
type bulky struct{ cells [mib]byte }

func (b *bulky) MarshalBinary() ([]byte, error) { return b.cells[:1], nil }
func (b *bulky) UnmarshalBinary(data []byte) error {
	if copy(b.cells[:], data) == 0 {
		return errEmpty
	}
	return nil
}

func TestFalseCountOfLargeElementsAllocatesLittle(t *testing.T) {
	src := append(binary.AppendUvarint(nil, 500), make([]byte, 2000)...)
	var err error
	allocated := allocs.Bytes(func() { err = errors.Join(decodeError[[]bulky](t, src), decodeError[map[int8]bulky](t, src)) })
	require.ErrorIs(t, err, errEmpty)
	assert.Less(t, allocated, 8*mib)

	sound := make([]bulky, 3)
	sound[2].cells[0] = 7
	roundTrip(t, sound)
}

func TestMethodsErrorQuotesLittle(t *testing.T) {
	err := decodeError[url.URL](t, appendString(nil, strings.Repeat("%", mib)))
	require.ErrorContains(t, err, "invalid URL escape")
	assert.Less(t, len(err.Error()), 500)
}

func TestNilAndEmptyStayApart(t *testing.T) {
	for _, b := range [][]byte{nil, {}, {0}, {nilMark}, {nilMark, nilMark}, {nilMark, 0}} {
		roundTrip(t, b)
		roundTrip(t, json.RawMessage(b))
		roundTrip(t, map[int][][]byte{0: nil, 1: {}, 2: {b}})
	}
	roundTrip(t, []map[int]int{nil, {}})
}

func TestKeysOfABuiltInMapDoNotMerge(t *testing.T) {
	now := time.Now()
	_, err := codecFor[map[time.Time]int](t).Append(nil, map[time.Time]int{now: 1, now.Round(0): 2})
	require.ErrorContains(t, err, "would come back as one")

	pointers := codecFor[map[*int]int](t)
	encoded, err := pointers.Append(nil, map[*int]int{new(int): 1, new(int): 1})
	require.NoError(t, err)
	decoded, err := pointers.Decode(encoded)
	require.NoError(t, err)
	assert.Len(t, decoded, 2)
}
