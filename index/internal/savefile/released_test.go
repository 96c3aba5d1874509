package savefile

import (
	"encoding/hex"
	"errors"
	"flag"
	"io/fs"
	"math"
	"math/big"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // the files name zones

	"github.com/stretchr/testify/require"
)

var addFiles = flag.Bool("add-files", false, "write the files that testdata lacks")

// checkReleased loads the file that each version of the format has for these entries.
// Such a file is never changed or removed: users have others like it.
func checkReleased[K, V any](t *testing.T, name string, schema Schema, want entries[K, V]) {
	t.Run(name, func(t *testing.T) {
		pathFor := func(version int) string { return filepath.Join("testdata", "v"+strconv.Itoa(version), name+".fpb") }
		written := want.file(t, schema, 1)
		if _, err := os.Stat(pathFor(version)); *addFiles && errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, os.WriteFile(pathFor(version), written, 0o644))
		}
		for kept := 1; kept <= version; kept++ {
			var got entries[K, V]
			require.NoError(t, Load(pathFor(kept), schema, got.take))
			require.Equal(t, want, got)
		}
		newest, err := os.ReadFile(pathFor(version))
		require.NoError(t, err)
		require.Equal(t, newest, written, "every processor writes the same bytes")
	})
}

// checkKind has the same samples be the keys and the values.
func checkKind[T any](t *testing.T, name string, samples ...T) {
	checkReleased(t, name, schemaOf[T, T](), entries[T, T]{keys: samples, values: samples})
}

func TestReleasedScalarsLoad(t *testing.T) {
	checkKind[uint64](t, "empty")
	checkKind(t, "bool", false, true)
	checkKind(t, "int", math.MinInt32, -1, math.MaxInt32)
	checkKind[int8](t, "int8", math.MinInt8, 1)
	checkKind[int16](t, "int16", math.MinInt16, 1)
	checkKind[int32](t, "int32", math.MinInt32, 1)
	checkKind[int64](t, "int64", math.MinInt64, 1)
	checkKind[uint](t, "uint", 1, math.MaxUint32)
	checkKind[uint8](t, "uint8", 1, math.MaxUint8)
	checkKind[uint16](t, "uint16", 1, math.MaxUint16)
	checkKind[uint32](t, "uint32", 1, math.MaxUint32)
	checkKind[uint64](t, "uint64", 1, math.MaxUint64)
	checkKind[uintptr](t, "uintptr", 1, math.MaxUint32)
	checkKind[float32](t, "float32", -1.5, math.MaxFloat32)
	checkKind(t, "float64", math.Inf(-1), math.Pi)
	checkKind[complex64](t, "complex64", 1+2i)
	checkKind(t, "complex128", -1.5+2i)
	checkKind(t, "string", "", "a\x00\xff", string(make([]byte, 200)))
}

func TestReleasedCompositesLoad(t *testing.T) {
	type inner struct{ Flag bool }
	type padded struct {
		A int8
		b int64
		inner
		C int
		D [0]func()
	}
	seven := 7
	checkKind(t, "bytes", nil, []byte{}, []byte{0, 1})
	checkKind(t, "byte-array", [3]byte{}, [3]byte{1, 2, 3})
	checkKind(t, "array", [2]int{-1, 2})
	checkKind(t, "slice", nil, []string{}, []string{"", "a"})
	checkKind(t, "map", nil, map[string]int16{}, map[string]int16{"b": 2, "a": 1, "": 0})
	checkKind(t, "pointer", nil, &seven)
	checkKind(t, "struct", padded{}, padded{A: -1, b: 2, inner: inner{true}, C: 3})
	checkKind(t, "empty-struct", struct{}{})
	checkKind(t, "binary", netip.Addr{}, netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("fe80::1%eth0"))
	checkKind(t, "gob", nil, big.NewInt(-1<<40))

	newYork, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	instant := time.Unix(1772892000, 5)
	checkKind(t, "time", time.Time{}, instant.UTC(), instant.In(newYork), instant.In(time.FixedZone("CET", 3600)))
}

func TestReleasedDefinedTypesLoad(t *testing.T) {
	type (
		address netip.Addr
		amount  big.Int
		moment  time.Time
		defined struct {
			Address address
			Amount  *amount
			Moment  moment
		}
	)
	checkKind(t, "defined", defined{}, defined{
		address(netip.MustParseAddr("192.0.2.1")), (*amount)(big.NewInt(-1 << 40)), moment(time.Unix(5, 6).UTC()),
	})
}

func TestReleasedCodecsAndCachesLoad(t *testing.T) {
	type list struct {
		Item any
		Next *list
	}
	codecs := schemaOf[string, *list]()
	codecs.KeyCodec, codecs.ValueCodec = jsonEncoding[string](), jsonEncoding[*list]()
	checkReleased(t, "codecs", codecs, entries[string, *list]{keys: []string{"a", "b"}, values: []*list{nil, {"x", &list{}}}})

	cache := schemaOf[string, int16]()
	cache.Expiries = true
	checkReleased(t, "cache", cache, entries[string, int16]{[]string{"a", "b"}, []int16{1, 2}, []int64{0, 1772892000e9}})

	blocks := entries[uint16, struct{}]{values: make([]struct{}, maxBlockEntries+1)}
	for k := range uint16(len(blocks.values)) {
		blocks.keys = append(blocks.keys, k)
	}
	checkReleased(t, "two-blocks", schemaOf[uint16, struct{}](), blocks)
}

func TestManualShowsARealFile(t *testing.T) {
	page, err := os.ReadFile("../../../docs/file-format.md")
	require.NoError(t, err)
	var shown string
	for _, line := range regexp.MustCompile(`(?m)^(?:[0-9a-f]{2} )+`).FindAllString(string(page), -1) {
		shown += strings.ReplaceAll(line, " ", "")
	}
	file, _ := smallFile(t)
	require.Equal(t, hex.EncodeToString(file), shown)
}
