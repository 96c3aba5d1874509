package index

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/fpbtree/fpbtree/index/internal/engine"
)

// TestMain seeds and shortens the property tests, unless flags say otherwise.
// Under -short, rapid runs a fifth of them.
func TestMain(m *testing.M) {
	flag.Parse()
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "12", "rapid.nofailfile": "true"}
	flag.Visit(func(f *flag.Flag) { delete(defaults, f.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func mix(n uint32) uint64 {
	x := (uint64(n) + 1) * 0x9E3779B97F4A7C15
	x = (x ^ x>>31) * 0xBF58476D1CE4E5B9
	return x ^ x>>29
}

// settings decodes bits into every combination of options that the tests try.
type settings uint32

// defaultSettings picks 64-byte lines, the default sizes, and no budget.
const defaultSettings settings = 4 * (5 + 9*3)

func (s *settings) pick(choices ...int) int {
	choice := choices[int(uint32(*s)%uint32(len(choices)))]
	*s /= settings(len(choices))
	return choice
}

// scenario runs commands over one choice of key and value types.
type scenario func(t require.TestingT, dir string, s settings, commands []command)

func scenarioOf[K, V any](d domain[K, V], base Options[K, V], canSpill bool) scenario {
	return func(t require.TestingT, dir string, s settings, commands []command) {
		defer func(actual int) { lineBytes = actual }(lineBytes)
		opts := base
		lineBytes = s.pick(64, 32, 128, 256)
		opts.Tuning = Tuning{
			NodeLines: s.pick(1, 1, 1, 2, 3, 0, 0, 7, 64), GroupBytes: s.pick(1, 1, 1, 0, 12<<10),
			LoadFill:        float64(s.pick(0, 50, 75)) / 100,
			NoInterpolation: s.pick(0, 0, 1) == 1, NoPrefixSkip: s.pick(0, 0, 1) == 1, NoPrefetch: s.pick(0, 0, 1) == 1,
		}
		opts.Concurrent = s.pick(0, 0, 1) == 1
		if budget := s.pick(0, 48<<10, 0, 256<<10); canSpill {
			opts.MemoryBudget, opts.SpillDir = int64(budget), dir
			if budget > 64<<10 && s.pick(0, 1) == 1 && os.Getpagesize() == 4096 { // a map in a file, whose budget must hold eight groups
				opts.SyncInterval, opts.MemoryBudget = time.Hour, max(opts.MemoryBudget, 8*int64(8*64*lineBytes))
			}
		}
		runCommands(t, d, opts, commands)
	}
}

func ordered[K cmp.Ordered, V any](key func(uint32) K, value func(uint32) V, canSpill bool) scenario {
	return scenarioOf(domain[K, V]{key, cmp.Compare[K], value, false}, Options[K, V]{}, canSpill)
}

func compared[K, V any](key func(uint32) K, compare func(a, b K) int, value func(uint32) V) scenario {
	return scenarioOf(domain[K, V]{key, compare, value, true}, Options[K, V]{}, false)
}

// largeKey is too large to lie in a node.
type largeKey struct {
	name string
	_    [200]byte
}

// spread returns numbers that include the extremes of their type.
func spread[N int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | int | uintptr](n uint32) N {
	switch n % 64 {
	case 0:
		return N(n/64%3) - 1
	case 1:
		return N(1)<<(n/64%64) - N(n/4096%2)
	}
	return N(mix(n))
}

func float[F float32 | float64](n uint32) F {
	special := []float64{math.NaN(), -math.NaN(), 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), 5e-324, -1e-45, math.MaxFloat32}
	if n%50 == 0 {
		return F(special[int(n/50)%len(special)])
	}
	return F(math.Ldexp(float64(int32(mix(n))), int(n%40)-40))
}

func number(n uint32) uint64  { return mix(n) }
func nothing(uint32) struct{} { return struct{}{} }

// text returns short strings over a tiny alphabet, with many prefixes of each other.
func text(n uint32) string {
	var b strings.Builder
	for x, length := mix(n/4), n%23; length > 0; x, length = x/5, length-1 {
		b.WriteByte("\x00\x01ab\xff"[x%5])
	}
	return b.String()
}

// longText returns strings that share long stretches, on both sides of every inline limit.
func longText(n uint32) string {
	lengths := []int{0, 15, 24, 90, 180, 400, 4000}
	shared := lengths[int(n/512)%len(lengths)] + int(n/64%8)
	if n%1000 == 999 {
		shared = engine.MaxKeyBytes - 10
	}
	return strings.Repeat("k", shared) + fmt.Sprint(n%977)
}

func blob(n uint32) []byte {
	lengths := []int{0, 1, 8, 31, 32, 33, 63, 64, 100, 300, 512, 513}
	length := lengths[n%uint32(len(lengths))]
	if n%101 == 0 {
		length = []int{4094, 4095, 4096, 16383, 40000}[n/101%5]
	}
	return bytes.Repeat([]byte{byte(n >> 8)}, length)
}

type row struct {
	Tenant int16
	Name   string `index:"desc"`
	Rank   *uint8
}

func rowOf(n uint32) row {
	r := row{Tenant: int16(n/300) - 20, Name: text(n / 3)}
	if rank := uint8(n % 3); rank > 0 {
		r.Rank = &rank
	}
	return r
}

func compareRows(a, b row) int {
	rank := func(r row) int {
		if r.Rank == nil {
			return -1
		}
		return int(*r.Rank)
	}
	return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(b.Name, a.Name), cmp.Compare(rank(a), rank(b)))
}

// descending is a codec for uint32 that reverses their order.
type descending struct{}

func (descending) Append(dst []byte, v uint32) ([]byte, error) {
	return binary.BigEndian.AppendUint32(dst, ^v), nil
}

func (descending) Decode(src []byte) (uint32, error) { return ^binary.BigEndian.Uint32(src), nil }

type namedScenario struct {
	name string
	run  scenario
}

var scenarios = append([]namedScenario{
	{"uint64", ordered(spread[uint64], number, true)},
	{"dense", ordered(func(n uint32) int { return int(n) - keySpace/2 }, number, true)},
	{"skewed", ordered(func(n uint32) uint64 { return uint64(n) * uint64(n) * uint64(n) * uint64(n) }, nothing, true)},
	{"int64/odd values", ordered(spread[int64], func(n uint32) [3]byte { return [3]byte{byte(n), 1, byte(n >> 8)} }, true)},
	{"uint32/set", ordered(spread[uint32], nothing, true)},
	{"int32/pointers", ordered(spread[int32], func(n uint32) *uint32 { return &n }, false)},
	{"uintptr/large values", ordered(spread[uintptr], func(n uint32) [40]uint64 { return [40]uint64{39: mix(n)} }, true)},
	{"int16/wide values", ordered(spread[int16], func(n uint32) [31]uint64 { return [31]uint64{30: mix(n)} }, true)},
	{"uint16/bytes", ordered(spread[uint16], blob, true)},
	{"int8", ordered(spread[int8], number, true)},
	{"uint8", ordered(spread[uint8], text, true)},
	{"float64", ordered(float[float64], number, true)},
	{"float32", ordered(float[float32], spread[uint16], true)},
	{"string", ordered(text, number, true)},
	{"string/string", ordered(text, text, true)},
	{"long strings", ordered(longText, spread[uint8], true)},
	{"long strings/bytes", ordered(longText, blob, true)},
	{"bytes", scenarioOf(domain[[]byte, struct{}]{
		func(n uint32) []byte { return fmt.Appendf(nil, "/home/%03d/file-%d", n/100, n) }, bytes.Compare, nothing, false,
	}, Options[[]byte, struct{}]{}, true)},
	{"array", scenarioOf(domain[[9]byte, uint64]{
		func(n uint32) [9]byte { return [9]byte(binary.BigEndian.AppendUint64([]byte{7}, mix(n))) },
		func(a, b [9]byte) int { return bytes.Compare(a[:], b[:]) }, number, false,
	}, Options[[9]byte, uint64]{}, true)},
	{"struct/time", scenarioOf(domain[row, time.Time]{
		rowOf, compareRows, func(n uint32) time.Time { return time.Unix(int64(n), 0).UTC() }, false,
	}, Options[row, time.Time]{}, true)},
	{"codecs", scenarioOf(domain[uint32, uint32]{
		spread[uint32], func(a, b uint32) int { return cmp.Compare(b, a) }, spread[uint32], false,
	}, Options[uint32, uint32]{KeyCodec: descending{}, ValueCodec: descending{}}, true)},
	{"lists/plain data", scenarioOf(domain[[]string, []int]{
		func(n uint32) []string { return strings.Split(text(n), "b") }, slices.Compare[[]string],
		func(n uint32) []int { return make([]int, n%20) }, false,
	}, Options[[]string, []int]{}, true)},
	{"comparator/pointers", compared(func(n uint32) *big.Int { return big.NewInt(spread[int64](n)) }, (*big.Int).Cmp, number)},
	{"comparator/struct", compared(rowOf, compareRows, func(n uint32) time.Time { return time.Unix(int64(n), 0).UTC() })},
	{"comparator/reversed", compared(spread[uint16], func(a, b uint16) int { return cmp.Compare(b, a) }, blob)},
	{"comparator/large keys", compared(func(n uint32) largeKey { return largeKey{name: text(n)} },
		func(a, b largeKey) int { return cmp.Compare(a.name, b.name) }, nothing)},
}, everydayScenarios...)

// commandOf scrambles a number, since rapid favours small ones.
func commandOf(n uint32) command {
	x := mix(n)
	return command{Kind: uint8(x), Size: uint8(x >> 8), Seed: uint16(x >> 16)}
}

func TestMapEqualsModel(t *testing.T) {
	for i, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			dir := t.TempDir()
			rapid.Check(t, func(t *rapid.T) {
				scramble := func(n uint32) uint32 { return n + uint32(i)<<20 }
				commands := rapid.SliceOfN(rapid.Map(rapid.Map(rapid.Uint32(), scramble), commandOf), 25, 60).Draw(t, "commands")
				s.run(t, dir, settings(mix(scramble(rapid.Uint32().Draw(t, "settings")))), commands)
			})
		})
	}
}

func FuzzMap(f *testing.F) {
	for i := range scenarios {
		f.Add(uint8(i), uint32(mix(uint32(i))), binary.BigEndian.AppendUint64([]byte{0, 200, 1, 1, 15, 0, 0, 0, 4, 90, 2, 2}, mix(uint32(i))))
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, which uint8, s uint32, program []byte) {
		var commands []command
		for ; len(program) >= 4 && len(commands) < 100; program = program[4:] {
			commands = append(commands, command{program[0], program[1], binary.BigEndian.Uint16(program[2:])})
		}
		scenarios[int(which)%len(scenarios)].run(t, dir, settings(s), commands)
	})
}
