//go:build unix

package index

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

// damageable is a spilled map whose file a test can get at.
type damageable[K comparable, V comparable] struct {
	*Map[K, V]
	file  *faultyFile
	keys  []K
	model map[K]V
}

func spilled[K, V comparable](t *testing.T, n int, tuning Tuning, entry func(i int) (K, V)) damageable[K, V] {
	d := damageable[K, V]{file: &faultyFile{}, model: map[K]V{}}
	d.Map = openOn(t, d.file, Options[K, V]{MemoryBudget: 512 << 10, Tuning: tuning})
	t.Cleanup(func() { require.NoError(t, d.Close()) })
	for i := range n {
		k, v := entry(i)
		d.Set(k, v)
		d.keys, d.model[k] = append(d.keys, k), v
	}
	require.Positive(t, d.Stats().ColdGroups)
	return d
}

func numberEntry(i int) (uint64, uint64) { return uint64(i), valueOf(uint64(i)) }

func textEntry(i int) (string, string) {
	return fmt.Sprintf("%06d%s", i, strings.Repeat("k", i%9/8*300)), strings.Repeat("v", 1+i%70)
}

// requireRightOrCorrupt looks up every few keys. Some must fail, and some not.
func (d damageable[K, V]) requireRightOrCorrupt(t *testing.T) {
	failed, answered := 0, 0
	for i := 0; i < len(d.keys); i += 7 {
		v, found, err := d.TryGet(d.keys[i])
		if err != nil {
			require.ErrorIs(t, err, ErrCorrupt)
			failed++
			continue
		}
		answered++
		if !found || v != d.model[d.keys[i]] {
			require.Fail(t, "wrong answer", "for key %v", d.keys[i])
		}
	}
	require.Positive(t, failed)
	require.Positive(t, answered)
	require.ErrorIs(t, d.Check(), ErrCorrupt)
	require.ErrorIs(t, Try(func() {
		for k, v := range d.All() {
			if want, ok := d.model[k]; !ok || v != want {
				require.Fail(t, "invented entry", "key %v", k)
			}
		}
	}), ErrCorrupt)
}

// faultsHaveAddresses is false under qemu-user 7, whose SIGBUS is always at 0.
// Nothing can tell that from a nil pointer.
func faultsHaveAddresses(t *testing.T) (have bool) {
	empty, err := os.Create(filepath.Join(t.TempDir(), "empty"))
	require.NoError(t, err)
	require.NoError(t, empty.Truncate(1))
	mapped, err := syscall.Mmap(int(empty.Fd()), 0, 1, syscall.PROT_READ, syscall.MAP_SHARED)
	require.NoError(t, errors.Join(err, empty.Truncate(0)))
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		_, have = recover().(interface{ Addr() uintptr })
		if !have {
			t.Log("faults have no address here, so none is provoked")
		}
		require.NoError(t, errors.Join(syscall.Munmap(mapped), empty.Close()))
	}()
	return mapped[0] != 0
}

func testTruncation[K, V comparable](t *testing.T, n int, entry func(int) (K, V)) {
	for _, withinPage := range []int64{0, 1, 700, 4095} {
		d := spilled(t, n, Tuning{}, entry)
		size := d.Stats().SpillBytes
		require.NoError(t, d.file.Truncate(size/4&^4095+withinPage))
		if faultsHaveAddresses(t) {
			d.requireRightOrCorrupt(t)
		}
		require.NoError(t, d.file.Truncate(size)) // now zeros, with no fault
		d.requireRightOrCorrupt(t)

		for i := 0; i < n; i += 331 { // a failed write changes nothing
			if Try(func() { d.Delete(d.keys[i]) }) == nil {
				delete(d.model, d.keys[i])
			}
			require.Equal(t, len(d.model), d.Len())
		}
		k, v := entry(n)
		d.Set(k, v)
		require.Equal(t, len(d.model)+1, d.Clear())
		require.NoError(t, d.Check())
	}
}

func TestTruncatedFileIsAnError(t *testing.T) {
	testTruncation(t, 70_000, numberEntry)
	testTruncation(t, 12_000, textEntry)
}

func TestAlteredBytesAreCaughtByAWrite(t *testing.T) {
	d := spilled(t, 70_000, Tuning{}, numberEntry)
	contents := contentsOf(t, d.file, d.Stats().SpillBytes)
	for offset := 7; offset < len(contents); offset += 64 { // a write verifies only the lines that it reads
		contents[offset] ^= 1
	}
	_, err := d.file.WriteAt(contents, 0)
	require.NoError(t, err)
	require.ErrorIs(t, d.Check(), ErrCorrupt)
	_, _, err = d.TrySet(5000, 1)
	require.ErrorIs(t, err, ErrCorrupt)
	require.ErrorIs(t, Try(func() { d.Delete(25_000) }), ErrCorrupt)
	require.ErrorIs(t, d.TryUpdate(15_000, func(uint64, bool) (uint64, bool) { panic("called with an altered value") }), ErrCorrupt)
	_, err = d.WriteTo(io.Discard)
	require.ErrorIs(t, err, ErrCorrupt)
	require.ErrorIs(t, Try(func() { d.Range(5000, 69_000).Clear() }), ErrCorrupt)
	require.Equal(t, 70_000, d.Len())
}

func testGarbage[K, V comparable](t *testing.T, n int, entry func(int) (K, V)) {
	for seed := range uint64(scaled(8)) {
		d := spilled(t, n, Tuning{NodeLines: 1 + int(seed%2)*15}, entry)
		r := rand.New(rand.NewPCG(seed, 0))
		size := d.Stats().SpillBytes
		for range size >> (5 + seed%4*2) {
			_, err := d.file.WriteAt([]byte{byte(r.Uint32())}, r.Int64N(size))
			require.NoError(t, err)
		}
		for range 300 {
			k := d.keys[r.IntN(n)]
			for _, call := range []func(){
				func() { d.Get(k) }, func() { d.Rank(k) }, func() { d.Nth(r.IntN(n)) }, func() { d.Floor(k) }, func() { d.Explain(k) },
				func() { d.GetMany(d.keys[r.IntN(n-40):][:40], make([]V, 40), nil) }, func() { d.From(k).Len() },
				func() { d.Set(k, d.model[k]) }, func() { d.Delete(k) }, func() { d.From(k).To(k).Clear() },
				func() {
					steps := 0
					for range d.To(k).Backward() {
						steps++
						if steps > 300 {
							break
						}
					}
				},
			} {
				if err := Try(call); err != nil {
					require.ErrorIs(t, err, ErrCorrupt)
				}
			}
		}
		require.ErrorIs(t, d.Check(), ErrCorrupt)
	}
}

func TestGarbageInTheFileNeverCrashes(t *testing.T) {
	testGarbage(t, 150_000, numberEntry)
	testGarbage(t, 20_000, textEntry)
}

// forgetfulFile loses writes while told to, as a disk may after it has accepted them.
type forgetfulFile struct {
	osmem.File
	forgets bool
}

func (f *forgetfulFile) WriteAt(b []byte, offset int64) (int, error) {
	if f.forgets {
		return len(b), nil
	}
	return f.File.WriteAt(b, offset)
}

func testLostWrites[K, V comparable](t *testing.T, n int, entry func(int) (K, V)) {
	d := spilled(t, n, Tuning{}, entry)
	disk := &forgetfulFile{File: d.file.File, forgets: true}
	d.file.File = disk
	for i := range n / 2 { // the extents that these free, and then take, keep their older groups
		_, v := entry(i + 1)
		if Try(func() { d.Set(d.keys[i], v) }) == nil {
			d.model[d.keys[i]] = v
		}
	}
	disk.forgets = false
	d.requireRightOrCorrupt(t)
}

func TestLostWriteIsAnError(t *testing.T) {
	testLostWrites(t, 70_000, numberEntry)
	testLostWrites(t, 12_000, textEntry)
}

func TestWritesThatCannotBeFlushedAreKept(t *testing.T) {
	const n = 70_000
	d := spilled(t, n, Tuning{}, numberEntry)
	scatter := func(value uint64) {
		for _, i := range shuffled(n)[:2000] {
			d.Set(uint64(i), value)
			d.model[uint64(i)] = value
		}
	}
	scatter(1)
	sound := make([]byte, d.Stats().ColdGroups/2*d.Stats().GroupBytes)
	_, err := d.file.ReadAt(sound, 0)
	require.NoError(t, err)
	_, err = d.file.WriteAt(make([]byte, len(sound)), 0)
	require.NoError(t, err)

	failed := 0
	for _, i := range shuffled(n)[2000:30_000] { // enough to flush every group several times
		if _, _, err := d.TrySet(uint64(i), 2); err == nil {
			d.model[uint64(i)] = 2
		} else {
			require.ErrorIs(t, err, ErrCorrupt)
			failed++
		}
	}
	require.Positive(t, failed)
	// Where the file still has those zeros, the damage now turns out to have been passing.
	group := make([]byte, d.Stats().GroupBytes)
	for offset := 0; offset+len(group) <= len(sound); offset += len(group) {
		_, err = d.file.ReadAt(group, int64(offset))
		if err == nil && !slices.ContainsFunc(group, func(b byte) bool { return b != 0 }) {
			_, err = d.file.WriteAt(sound[offset:][:len(group)], int64(offset))
		}
		require.NoError(t, err)
	}
	requireEntries(t, d.model, d.Map)
}
