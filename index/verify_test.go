//go:build unix

package index

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const pageBytes = 4096

// harms are the ways in which a test damages a copy of the spill file. former is what the file held earlier.
var harms = map[string]func(r *rand.Rand, file, former []byte){
	"a few bits": func(r *rand.Rand, file, _ []byte) { flipBits(r, file, len(file)/12_000) },
	"many bits":  func(r *rand.Rand, file, _ []byte) { flipBits(r, file, len(file)/700) },
	"zeroed pages": func(r *rand.Rand, file, _ []byte) {
		somePages(r, file, func(at int) { clear(file[at:][:pageBytes]) })
	},
	"stale pages": func(r *rand.Rand, file, former []byte) {
		somePages(r, file[:min(len(file), len(former))], func(at int) { copy(file[at:][:pageBytes], former[at:]) })
	},
	"misplaced pages": func(r *rand.Rand, file, _ []byte) {
		somePages(r, file, func(at int) { copy(file[at:][:pageBytes], file[at^pageBytes:]) })
	},
}

func flipBits(r *rand.Rand, file []byte, count int) {
	for range count {
		file[r.IntN(len(file))] ^= 1 << r.IntN(8)
	}
}

func somePages(r *rand.Rand, file []byte, harm func(at int)) {
	for at := 0; at+pageBytes <= len(file); at += pageBytes {
		if r.IntN(6) == 0 {
			harm(at)
		}
	}
}

// entryKind makes keys, in their order, and values from numbers.
type entryKind[K, V comparable] struct {
	keys    int
	key     func(i int) K
	value   func(i int) V
	options Options[K, V]
	noMmap  bool
}

// audited is a spilled map beside its model. Each read reports whether its answer was right.
type audited[K, V comparable] struct {
	entryKind[K, V]
	*Map[K, V]
	r *rand.Rand
	// present are the numbers of the keys in the map, in order, and values those of their values, or 0.
	present, values []int
}

func (a *audited[K, V]) holds(i int, v V, found bool) bool {
	return found == (a.values[i] != 0) && (!found || v == a.value(a.values[i]))
}

func (a *audited[K, V]) isAt(rank int, k K, v V, ok bool) bool {
	if rank < 0 || rank >= len(a.present) {
		return !ok
	}
	return ok && k == a.key(a.present[rank]) && a.holds(a.present[rank], v, true)
}

func (a *audited[K, V]) rank(i int) int {
	rank, _ := slices.BinarySearch(a.present, i)
	return rank
}

func (a *audited[K, V]) note(i, value int) {
	switch rank := a.rank(i); {
	case a.values[i] == 0 && value != 0:
		a.present = slices.Insert(a.present, rank, i)
	case a.values[i] != 0 && value == 0:
		a.present = slices.Delete(a.present, rank, rank+1)
	}
	a.values[i] = value
}

// spanEnd returns the end of a span from i that may cross a few leaves.
func (a *audited[K, V]) spanEnd(i int) int { return min(i+a.r.IntN(1<<a.r.IntN(10)), a.keys) }

func (a *audited[K, V]) scans(i int, backward bool) bool {
	end := a.spanEnd(i)
	span, from, to := a.Range(a.key(i), a.key(end)), a.rank(i), a.rank(end)
	entries, rank, step := span.All(), from, 1
	if backward {
		entries, rank, step = span.Backward(), to-1, -1
	}
	for k, v := range entries {
		if !a.isAt(rank, k, v, true) {
			return false
		}
		rank += step
	}
	return rank == to && !backward || rank == from-1 && backward
}

func (a *audited[K, V]) reads() map[string]func(i int) bool {
	return map[string]func(int) bool{
		"Get": func(i int) bool {
			v, found := a.Get(a.key(i))
			return a.holds(i, v, found)
		},
		"GetMany": func(i int) bool {
			numbers := []int{i, a.r.IntN(a.keys), a.r.IntN(a.keys)}
			values, found := make([]V, 3), make([]bool, 3)
			a.GetMany([]K{a.key(numbers[0]), a.key(numbers[1]), a.key(numbers[2])}, values, found)
			return a.holds(numbers[0], values[0], found[0]) && a.holds(numbers[1], values[1], found[1]) && a.holds(numbers[2], values[2], found[2])
		},
		"Ceiling": func(i int) bool {
			k, v, ok := a.Ceiling(a.key(i))
			return a.isAt(a.rank(i), k, v, ok)
		},
		"Floor": func(i int) bool {
			k, v, ok := a.Floor(a.key(i))
			return a.isAt(a.rank(i+1)-1, k, v, ok)
		},
		"Rank": func(i int) bool {
			rank, found := a.Rank(a.key(i))
			return rank == a.rank(i) && found == (a.values[i] != 0)
		},
		"Nth": func(i int) bool {
			k, v, ok := a.Nth(a.rank(i))
			return a.isAt(a.rank(i), k, v, ok)
		},
		"Len": func(i int) bool {
			end := a.spanEnd(i)
			return a.Range(a.key(i), a.key(end)).Len() == a.rank(end)-a.rank(i)
		},
		"Explain":  func(i int) bool { return a.Explain(a.key(i)).Nodes > 0 },
		"All":      func(i int) bool { return a.scans(i, false) },
		"Backward": func(i int) bool { return a.scans(i, true) },
		"Cursor": func(i int) bool {
			c := a.Cursor()
			ok := c.Seek(a.key(i))
			return a.follows(c, ok, a.rank(i))
		},
	}
}

// follows checks the entry that a cursor is on, and then takes it forward and back.
func (a *audited[K, V]) follows(c *Cursor[K, V], ok bool, rank int) bool {
	for step := 0; c.Err() == nil; step++ {
		if right := a.isAt(rank, c.Key(), c.Value(), ok); !right || !ok || step == 45 {
			return right
		}
		if step < 30 {
			ok, rank = c.Next(), rank+1
		} else {
			ok, rank = c.Prev(), rank-1
		}
	}
	panic(c.Err())
}

// writes change the model only once the map has changed, since one that fails must change nothing.
func (a *audited[K, V]) writes() map[string]func(i int) bool {
	set := func(i int) bool {
		value := 1 + a.r.IntN(1<<20)
		old, replaced := a.Set(a.key(i), a.value(value))
		defer a.note(i, value)
		return a.holds(i, old, replaced)
	}
	return map[string]func(int) bool{
		"Set": set,
		"Set in order, which promotes": func(i int) bool {
			return set(i) && set((i+1)%a.keys) && set((i+2)%a.keys) && set((i+3)%a.keys)
		},
		"Update": func(i int) (right bool) {
			a.Update(a.key(i), func(old V, found bool) (V, bool) {
				right = a.holds(i, old, found)
				return a.value(7), true
			})
			a.note(i, 7)
			return right
		},
		"Delete": func(i int) bool {
			old, deleted := a.Delete(a.key(i))
			defer a.note(i, 0)
			return a.holds(i, old, deleted)
		},
		"PopMin": func(int) bool {
			k, v, ok := a.PopMin()
			defer a.note(a.present[0], 0)
			return a.isAt(0, k, v, ok)
		},
		"Clear": func(i int) bool {
			end := min(i+a.r.IntN(1+a.keys/200), a.keys)
			cleared, from, to := a.Range(a.key(i), a.key(end)).Clear(), a.rank(i), a.rank(end)
			clear(a.values[i:end])
			a.present = slices.Delete(a.present, from, to)
			return cleared == to-from
		},
	}
}

// audit makes each call on random keys, and returns how many failed with ErrCorrupt. The others must be right.
func (a *audited[K, V]) audit(t *testing.T, calls map[string]func(int) bool, rounds int) (failed int) {
	names := make([]string, 0, len(calls))
	for name := range calls {
		names = append(names, name)
	}
	slices.Sort(names)
	for range rounds {
		for _, name := range names {
			i, right := a.r.IntN(a.keys), false
			err := Try(func() { right = calls[name](i) })
			if errors.Is(err, ErrCorrupt) {
				failed++
			} else if err != nil || !right {
				require.Fail(t, "a wrong answer", "from %s at key %d, with error %v", name, i, err)
			}
		}
	}
	return failed
}

// saved returns a checksum of what saving writes.
func (a *audited[K, V]) saved() (uint32, error) {
	sum := crc32.NewIEEE()
	_, err := a.WriteTo(sum)
	return sum.Sum32(), err
}

func contentsOf(t *testing.T, file io.ReaderAt, size int64) []byte {
	contents := make([]byte, size)
	_, err := file.ReadAt(contents, 0)
	require.NoError(t, err)
	return contents
}

func (kind entryKind[K, V]) test(t *testing.T) {
	for _, pending := range []int{0, kind.keys / 30} {
		t.Run(fmt.Sprint(pending, " random writes"), func(t *testing.T) { kind.testHarms(t, pending) })
	}
}

func (kind entryKind[K, V]) testHarms(t *testing.T, randomWrites int) {
	file := &faultyFile{noMmap: kind.noMmap}
	kind.options.MemoryBudget = 384 << 10
	a := &audited[K, V]{entryKind: kind, Map: openOn(t, file, kind.options), r: rand.New(rand.NewPCG(uint64(randomWrites), 9)), values: make([]int, kind.keys)}
	defer func() { require.NoError(t, a.Close()) }()
	// Each key is written twice, so that the file's former pages look just as sound as its present ones.
	var former []byte
	for round := range 2 {
		former = contentsOf(t, file, a.Stats().SpillBytes)
		for i := 0; i < kind.keys; i += 2 {
			a.Set(a.key(i), a.value(1+i+round))
			a.note(i, 1+i+round)
		}
	}
	scattered := a.writes()
	require.Zero(t, a.audit(t, map[string]func(int) bool{"Set": scattered["Set"], "Delete": scattered["Delete"]}, randomWrites/2))
	require.Zero(t, a.audit(t, a.reads(), 20), "a first, clean read")
	sound := contentsOf(t, file, a.Stats().SpillBytes)
	want, err := a.saved()
	require.NoError(t, err)

	harm := func(name string) {
		damaged := bytes.Clone(sound)
		harms[name](a.r, damaged, former)
		_, err := file.WriteAt(damaged, 0)
		require.NoError(t, err)
	}
	for _, name := range []string{"a few bits", "many bits", "zeroed pages", "stale pages", "misplaced pages"} {
		// These cursors have read their leaves before the damage.
		cursors, ranks := make([]*Cursor[K, V], 20), make([]int, 20)
		for i := range cursors {
			cursors[i], ranks[i] = a.Cursor(), a.r.IntN(len(a.present))
			require.True(t, cursors[i].Seek(a.key(a.present[ranks[i]])))
		}
		harm(name)
		next := -1
		a.audit(t, map[string]func(int) bool{"an open cursor, after " + name: func(int) bool {
			next++
			return a.follows(cursors[next], true, ranks[next])
		}}, len(cursors))
		require.Positive(t, a.audit(t, a.reads(), scaled(120)), name)
		require.ErrorIs(t, a.Check(), ErrCorrupt, name)
		if got, err := a.saved(); !errors.Is(err, ErrCorrupt) {
			require.True(t, err == nil && got == want, "saving, after %s", name)
		}
		_, err = file.WriteAt(sound, 0)
		require.NoError(t, err)
	}
	require.NoError(t, a.Check(), "damage that passes leaves no trace")

	harm([]string{"a few bits", "stale pages"}[min(randomWrites, 1)])
	require.Positive(t, a.audit(t, a.writes(), scaled(160)))
	a.audit(t, a.reads(), scaled(120))
	require.Equal(t, len(a.present), a.Len())
}

// decimalCodec encodes an int as digits that sort.
type decimalCodec struct{}

func (decimalCodec) Append(dst []byte, v int) ([]byte, error) {
	return fmt.Appendf(dst, "%040d", v), nil
}

func (decimalCodec) Decode(src []byte) (v int, err error) {
	for _, digit := range src {
		v = 10*v + int(digit-'0')
	}
	return v, nil
}

func TestDamagedFileGivesTheRightAnswerOrAnError(t *testing.T) {
	type pair struct {
		Region int16
		Name   string
	}
	word, number := func(i int) uint64 { return uint64(i) * 3 }, func(i int) int { return i }
	text := func(i int) string { return fmt.Sprintf("/key/%07d", i) }
	long := func(i int) string { return strings.Repeat("k", 300) + text(i) }
	sized := func(least, spread int) func(int) string {
		return func(i int) string { return strings.Repeat(string(rune('a'+i%26)), least+i%spread) }
	}
	t.Run("words", entryKind[uint64, uint64]{keys: 90_000, key: word, value: word}.test)
	t.Run("uneven words", entryKind[int64, uint64]{keys: 90_000, key: func(i int) int64 { return int64(i) << (i / 3000) }, value: word}.test)
	t.Run("short words", entryKind[int32, [3]int32]{keys: 90_000, key: func(i int) int32 { return int32(i - 500) }, value: func(i int) [3]int32 { return [3]int32{2: int32(i)} }}.test)
	t.Run("a set", entryKind[int, struct{}]{keys: 160_000 * 64 / strconv.IntSize, key: number, value: func(int) struct{} { return struct{}{} }}.test)
	t.Run("wide values", entryKind[int, [25]int64]{keys: 10_000, key: number, value: func(i int) [25]int64 { return [25]int64{int64(i), 24: 1} }}.test)
	t.Run("words with cells and records", entryKind[int, string]{keys: 20_000, key: number, value: sized(0, 90)}.test)
	t.Run("values of several pages", entryKind[int, string]{keys: 200, key: number, value: sized(9000, 12_000)}.test)
	t.Run("strings", entryKind[string, uint64]{keys: 60_000, key: text, value: word}.test)
	t.Run("long keys", entryKind[string, string]{keys: 5000, key: long, value: sized(20, 30)}.test)
	t.Run("structs", entryKind[pair, pair]{keys: 24_000, key: func(i int) pair { return pair{int16(i / 100), text(i)} }, value: func(i int) pair { return pair{1, sized(10, 40)(i)} }}.test)
	t.Run("codecs", entryKind[int, int]{keys: 12_000, key: number, value: number, options: Options[int, int]{KeyCodec: decimalCodec{}, ValueCodec: decimalCodec{}}}.test)
	t.Run("narrow nodes", entryKind[uint64, uint64]{keys: 90_000, key: word, value: word, options: Options[uint64, uint64]{Tuning: Tuning{NodeLines: 1}}}.test)
	t.Run("no mapping", entryKind[uint64, uint64]{keys: 60_000, key: word, value: word, noMmap: true}.test)
	t.Run("strings with no mapping", entryKind[string, uint64]{keys: 40_000, key: text, value: word, noMmap: true}.test)
}
