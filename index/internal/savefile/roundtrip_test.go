package savefile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
	"github.com/fpbtree/fpbtree/internal/fault"
)

func checkRoundTrips[K, V any](t *testing.T, schema Schema, sizes []int, entry func(*rand.Rand) (K, V)) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range sizes {
		var want, got entries[K, V]
		for range n {
			k, v := entry(random)
			want.keys, want.values = append(want.keys, k), append(want.values, v)
			if schema.Expiries {
				want.expiries = append(want.expiries, int64(random.Uint64()))
			}
		}
		file := want.file(t, schema, 1)
		require.True(t, bytes.Equal(file, want.file(t, schema, 1+random.IntN(2*maxBlockEntries))), "batches show in the file")

		input := bytes.NewBuffer(append(file, "next"...))
		read, err := Read(iotest.HalfReader(input), schema, got.take)
		require.NoError(t, err)
		require.EqualValues(t, len(file), read)
		require.Equal(t, "next", input.String())
		require.Equal(t, want, got)
	}
}

func TestEntriesComeBack(t *testing.T) {
	sizes := []int{0, 1, maxBlockEntries - 1, maxBlockEntries, maxBlockEntries + 1, 10_000}
	text := func(r *rand.Rand) string { return strings.Repeat("x", r.IntN(200)) }
	checkRoundTrips(t, schemaOf[uint64, int](), sizes, func(r *rand.Rand) (uint64, int) { return r.Uint64(), -r.Int() })
	checkRoundTrips(t, schemaOf[[3]byte, [5]int32](), sizes, func(r *rand.Rand) ([3]byte, [5]int32) {
		return [3]byte{2: byte(r.Int())}, [5]int32{4: r.Int32()}
	})
	checkRoundTrips(t, schemaOf[struct{}, struct{}](), sizes, func(*rand.Rand) (_, _ struct{}) { return })
	checkRoundTrips(t, schemaOf[string, []string](), sizes, func(r *rand.Rand) (string, []string) {
		return text(r), [][]string{nil, {}, {text(r), ""}}[r.IntN(3)]
	})
	checkRoundTrips(t, schemaOf[bool, []byte](), []int{3}, func(r *rand.Rand) (bool, []byte) {
		return true, bytes.Repeat([]byte{byte(r.Int())}, 5*trustedBytes)
	})

	// These values are so much larger than their bytes that a block is many batches.
	cache := schemaOf[any, [100]string]()
	cache.KeyCodec, cache.Expiries = jsonEncoding[any](), true
	checkRoundTrips(t, cache, []int{0, 1000}, func(r *rand.Rand) (any, [100]string) { return text(r), [100]string{99: text(r)} })
}

func TestPairsOfNumbersCostLittle(t *testing.T) {
	const n = 100_000
	pairs := entries[uint64, uint64]{keys: make([]uint64, n), values: make([]uint64, n)}
	schema := schemaOf[uint64, uint64]()
	file := pairs.file(t, schema, n)
	assert.Less(t, float64(len(file))/n, 16.01)

	w, err := NewWriter(io.Discard, schema)
	require.NoError(t, err)
	assert.Zero(t, allocs.Count(2, func() { err = w.Write(pairs.batch(0, n)) }))
	assert.Less(t, allocs.Count(2, func() { err = Unmarshal(file, schema, discard) }), 25, "fewer than there are blocks")
	require.NoError(t, err)
}

func smallFile(t require.TestingT) ([]byte, Schema) {
	schema := schemaOf[string, int16]()
	return (&entries[string, int16]{keys: []string{"a", "bc"}, values: []int16{1, -2}}).file(t, schema, 2), schema
}

func TestLoad(t *testing.T) {
	file, schema := smallFile(t)
	path := filepath.Join(t.TempDir(), "map")
	require.ErrorIs(t, Load(path, schema, discard), fs.ErrNotExist)

	require.NoError(t, os.WriteFile(path, file, 0o600))
	var got entries[string, int16]
	require.NoError(t, Load(path, schema, got.take))
	assert.Equal(t, []string{"a", "bc"}, got.keys)

	require.NoError(t, os.WriteFile(path, append(file, 0), 0o600))
	err := Load(path, schema, discard)
	assert.ErrorIs(t, err, fault.ErrCorrupt)
	assert.ErrorContains(t, err, path)
	assert.ErrorContains(t, err, "offset 92: bytes follow")
}

var errInjected = errors.New("injected")

// limitedWriter accepts room bytes and then returns err, which may be nil.
type limitedWriter struct {
	room int
	err  error
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room)
	w.room -= n
	if n < len(p) {
		return n, w.err
	}
	return n, nil
}

func TestWriteErrorsAreWrappedAndCounted(t *testing.T) {
	pairs := entries[uint64, uint64]{keys: make([]uint64, 10_000), values: make([]uint64, 10_000)}
	for _, room := range []int{0, 5, 70_000, 160_000} {
		for cause, want := range map[error]error{errInjected: errInjected, nil: io.ErrShortWrite} {
			w, err := NewWriter(&limitedWriter{room, cause}, schemaOf[uint64, uint64]())
			require.NoError(t, err)
			_ = w.Write(pairs.batch(0, 10_000))
			assert.ErrorIs(t, w.Close(), want)
			assert.EqualValues(t, room, w.Written())
		}
	}
}

func TestReadErrorsAreNotDamage(t *testing.T) {
	file, schema := smallFile(t)
	for n := range file {
		read, err := Read(io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(errInjected)), schema, discard)
		require.ErrorIs(t, err, errInjected)
		require.NotErrorIs(t, err, fault.ErrCorrupt)
		require.NotErrorIs(t, err, ErrFormat)
		require.EqualValues(t, n, read)
	}
	assert.Equal(t, errInjected, Unmarshal(file, schema, func(Batch) error { return errInjected }))
}

func TestFailedEncodingLeavesNoEnd(t *testing.T) {
	schema := schemaOf[int, any]()
	schema.ValueCodec = jsonEncoding[any]()
	w, err := NewWriter(io.Discard, schema)
	require.NoError(t, err)
	err = w.Write((&entries[int, any]{keys: []int{1}, values: []any{make(chan int)}}).batch(0, 1))
	assert.ErrorContains(t, err, "encoding a value: json")
	assert.Equal(t, err, w.Close())
	assert.Zero(t, w.Written())
}
