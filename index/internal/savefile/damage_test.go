package savefile

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
	"github.com/fpbtree/fpbtree/internal/fault"
)

func requireDamageAt(t *testing.T, offset int, err error) {
	t.Helper()
	if offset < len(Magic) {
		require.ErrorIs(t, err, ErrFormat)
		return
	}
	require.ErrorIs(t, err, fault.ErrCorrupt)
	require.NotErrorIs(t, err, ErrFormat)
	_, after, _ := strings.Cut(err.Error(), "at offset ")
	number, _, _ := strings.Cut(after, ":")
	reported, err := strconv.Atoi(number)
	require.NoError(t, err)
	require.True(t, reported <= offset && offset < reported+headBytes+checksumBytes, "%d is reported as %d", offset, reported)
}

func TestEveryFlipAndCutIsFound(t *testing.T) {
	file, schema := smallFile(t)
	for offset := range file {
		requireDamageAt(t, offset, Unmarshal(file[:offset], schema, discard))
		for bit := range 8 {
			flipped := slices.Clone(file)
			flipped[offset] ^= 1 << bit
			requireDamageAt(t, offset, Unmarshal(flipped, schema, func(Batch) error {
				require.GreaterOrEqual(t, offset, len(file)-headBytes-checksumBytes, "a damaged entry was handed out")
				return nil
			}))
		}
	}
}

func TestMovedBlocksAreFound(t *testing.T) {
	schema := schemaOf[uint8, struct{}]()
	header := sealed(headerFor(t, schema)...)
	file := sealed(headerFor(t, schema, numbers(1, 1, 0), []byte{7}, numbers(1, 1, 0), []byte{8}, numbers(0, 2, 0))...)
	require.NoError(t, Unmarshal(file, schema, discard))
	const blockBytes = headBytes + 1 + 2*checksumBytes
	rest := file[len(header):]
	first, second, end := rest[:blockBytes], rest[blockBytes:2*blockBytes], rest[2*blockBytes:]
	for _, blocks := range [][]byte{slices.Concat(second, first), slices.Concat(first, first), first, second} {
		assert.ErrorIs(t, Unmarshal(slices.Concat(header, blocks, end), schema, discard), fault.ErrCorrupt)
	}
}

func TestLengthsAreNotTrusted(t *testing.T) {
	schema := schemaOf[uint8, []uint64]()
	start := headerFor(t, schema)[0]
	for want, sections := range map[string][][]byte{
		"cannot have 4294967295 bytes":        {start, numbers(0, math.MaxUint32, 1)},
		"offset 32: the file ends too soon":   {start, numbers(0, maxDescriptionBytes, maxDescriptionBytes)},
		"ends too soon":                       headerFor(t, schema, numbers(1, 1, maxBlockBytes-1), []byte{1}),
		"1 entries in 1 and 1073741824 bytes": headerFor(t, schema, numbers(1, 1, maxBlockBytes)),
		"1 entries in 4294967295 and 2 bytes": headerFor(t, schema, numbers(1, math.MaxUint32, 2)),
		"cannot have 4294967295 entries":      headerFor(t, schema, numbers(math.MaxUint32, 1, 1)),
		"cannot have 2 entries in 1 and 2":    headerFor(t, schema, numbers(2, 1, 2)),
		"the bytes end in the middle":         headerFor(t, schema, numbers(1, 1, 4), []byte{1, 0xff, 0xff, 0xff, 0x7f}),
		"1 bytes follow a block's last key":   headerFor(t, schema, numbers(1, 2, 1), []byte{1, 2, 0}),
		"1 bytes follow a block's last value": headerFor(t, schema, numbers(1, 1, 2), []byte{1, 0, 0}),
		"has 0 entries and claims 4294967296": headerFor(t, schema, numbers(0, 0, 1)),
	} {
		var err error
		allocated := allocs.Bytes(func() { err = Unmarshal(sealed(sections...), schema, discard) })
		assert.ErrorIs(t, err, fault.ErrCorrupt, want)
		assert.ErrorContains(t, err, want)
		assert.Less(t, allocated, 1<<20, want)
	}
}

func TestIntMustFitTheWord(t *testing.T) {
	schema := schemaOf[int, struct{}]()
	var got entries[int, struct{}]
	err := Unmarshal(sealed(headerFor(t, schema, numbers(1, 8, 0), numbers(0, 1), numbers(0, 1, 0))...), schema, got.take)
	if strconv.IntSize == 32 {
		assert.ErrorIs(t, err, ErrFormat)
		assert.ErrorContains(t, err, "the int 0x100000000 does not fit")
	} else {
		require.NoError(t, err)
		assert.Equal(t, int64(1<<32), int64(got.keys[0]))
	}
}

type fuzzedValue struct {
	Flag  bool
	Names map[string][]*int
	At    []time.Time
}

func fuzzedSeed(f *testing.F) ([]byte, Schema) {
	schema := schemaOf[string, fuzzedValue]()
	schema.Expiries = true
	value := fuzzedValue{true, map[string][]*int{"n": {nil, new(int)}}, []time.Time{time.Unix(1, 2).In(time.FixedZone("Z", 60))}}
	seed := entries[string, fuzzedValue]{[]string{"a", "b"}, []fuzzedValue{value, {}}, []int64{0, 1}}
	return seed.file(f, schema, 2), schema
}

// checkArbitraryFile requires a known error, or entries that can be saved again.
func checkArbitraryFile(t *testing.T, file []byte, schema Schema) {
	var got entries[string, fuzzedValue]
	read, err := Read(bytes.NewReader(file), schema, got.take)
	require.LessOrEqual(t, read, int64(len(file)))
	if err != nil {
		require.True(t, errors.Is(err, ErrFormat) || errors.Is(err, fault.ErrCorrupt), err)
		return
	}
	var again entries[string, fuzzedValue]
	require.NoError(t, Unmarshal(got.file(t, schema, 1), schema, again.take))
	require.Equal(t, got.keys, again.keys)
	require.Equal(t, got.expiries, again.expiries)
}

func FuzzRead(f *testing.F) {
	seed, schema := fuzzedSeed(f)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, file []byte) { checkArbitraryFile(t, file, schema) })
}

func FuzzReadWithFittingChecksums(f *testing.F) {
	seed, schema := fuzzedSeed(f)
	header := headerFor(f, schema)
	block := seed[len(sealed(header...)) : len(seed)-headBytes-2*checksumBytes]
	keys, values := block[headBytes+checksumBytes:][:4], block[headBytes+checksumBytes+4:len(block)-2*expiryBytes]
	f.Add(string(header[2][len("string"):]), uint32(2), keys, values, uint32(0))
	f.Fuzz(func(t *testing.T, description string, count uint32, keys, values []byte, missing uint32) {
		checkArbitraryFile(t, sealed(
			header[0], numbers(uint32(expiriesFlag), uint32(len("string")), uint32(len(description))), []byte("string"+description),
			numbers(count, uint32(len(keys)), uint32(len(values))+missing),
			slices.Concat(keys, values, make([]byte, min(count, maxBlockEntries)*expiryBytes)),
			numbers(0, count, 0),
		), schema)
	})
}
