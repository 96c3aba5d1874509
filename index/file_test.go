package index

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs/vfstest"
)

const logSuffix = ".fpbtree-log"

func mustOpenFile[K, V any](t *testing.T, path string, opts Options[K, V]) *Map[K, V] {
	t.Helper()
	m, err := OpenFile(path, opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close()) })
	return m
}

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "map") }

func readFile(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// bytesBeside adds up the files in a path's directory.
func bytesBeside(t *testing.T, path string) (total int64) {
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	for _, file := range files {
		info, err := file.Info()
		require.NoError(t, err)
		total += info.Size()
	}
	return total
}

func openError[K, V any](path string, opts Options[K, V]) error {
	m, err := OpenFile(path, opts)
	if err == nil {
		return m.Close()
	}
	return err
}

type pairOptions = Options[uint64, uint64]

func TestAClosedFileIsOneThatCanBeCopied(t *testing.T) {
	path, copied := tempPath(t), tempPath(t)
	m := mustOpenFile(t, path, pairOptions{MemoryBudget: mib})
	require.NoError(t, m.SetAll(numbers(200_000, 3)))
	require.NoError(t, m.Close())
	require.ErrorIs(t, m.Sync(), ErrClosed)
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, info.Size(), bytesBeside(t, path))
	require.True(t, runtime.GOOS == "windows" || info.Mode().Perm() == 0o600)

	require.NoError(t, os.WriteFile(copied, readFile(t, path), 0o600))
	defer func(actual int) { lineBytes = actual }(lineBytes)
	lineBytes = 256 // another processor
	m = mustOpenFile(t, copied, pairOptions{})
	requireEntries(t, maps.Collect(numbers(200_000, 3)), m)
	require.Eventually(t, func() bool { return m.Stats().ColdGroups == 0 }, time.Minute, time.Millisecond, "what fits comes back into memory")
}

func TestAFileIsLockedUntilItsClonesAreClosed(t *testing.T) {
	path := tempPath(t)
	m := mustOpenFile(t, path, pairOptions{MemoryBudget: mib})
	m.Set(1, 1)
	require.ErrorIs(t, openError(path, pairOptions{}), ErrLocked)
	clone := m.Clone()
	require.ErrorContains(t, New[int, int]().Save(path), "lives in that file")
	require.NoError(t, m.Close())
	require.NoError(t, clone.SetAll(numbers(200_000, 3)))
	require.NoError(t, clone.Sync())
	require.ErrorIs(t, openError(path, pairOptions{}), ErrLocked)
	require.NoError(t, clone.Close())
	require.Less(t, bytesBeside(t, path), int64(mib))
	requireEntries(t, map[uint64]uint64{1: 1}, mustOpenFile(t, path, pairOptions{}))
}

func TestADroppedMapLetsGoOfItsFile(t *testing.T) {
	path := tempPath(t)
	func() {
		m, err := OpenFile(path, pairOptions{SyncInterval: time.Hour})
		require.NoError(t, err)
		require.NoError(t, m.SetAll(numbers(1000, 1)))
	}()
	require.Eventually(t, func() bool {
		runtime.GC()
		return openError(path, pairOptions{}) == nil
	}, time.Minute, time.Millisecond)
	requireEntries(t, maps.Collect(numbers(1000, 1)), mustOpenFile(t, path, pairOptions{}))
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	type (
		up   struct{ N int64 }
		down struct {
			N int64 `index:"desc"`
		}
	)
	path := tempPath(t)
	refused := func(cause string, open func() error) {
		before, err := readFile(t, path), open()
		require.ErrorIs(t, err, ErrFormat)
		require.ErrorContains(t, err, cause)
		require.Equal(t, before, readFile(t, path))
		require.EqualValues(t, len(before), bytesBeside(t, path))
	}
	require.NoError(t, openError(path, Options[up, int32]{}))
	refused("int32, not string", func() error { return openError(path, Options[up, string]{}) })
	refused("Save it", func() error { return openError(path, Options[down, int32]{}) })
	refused("use OpenFile", func() error { return new(Map[up, int32]).Load(path) })
	require.NoError(t, New[uint64, uint64]().Save(path))
	open := func() error { return openError(path, pairOptions{}) }
	refused("written by Save", open)
	for text, cause := range map[string]string{"": "empty", "id,name\n": "id,name"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		refused(cause, open)
	}
}

func TestOptionsThatSuitNoFile(t *testing.T) {
	path := tempPath(t)
	require.ErrorContains(t, openError(path, pairOptions{SpillDir: "."}), "SpillDir")
	require.ErrorContains(t, openError(path, pairOptions{SyncInterval: -1}), "SyncInterval")
	require.ErrorContains(t, openError(path, pairOptions{MemoryBudget: 1}), "MemoryBudget")
	require.ErrorContains(t, openError(path, Options[int, func()]{}), "ValueCodec")
	require.ErrorContains(t, openError(path, Options[int, *int]{}), "CopyValues")
	require.ErrorIs(t, openError(path, pairOptions{MaxSpillBytes: 1}), ErrSpillFull)
	require.ErrorIs(t, openError(filepath.Join(path, "missing"), pairOptions{}), os.ErrNotExist)
	require.Zero(t, bytesBeside(t, path))
	_, err := Open(pairOptions{SyncInterval: time.Second})
	require.ErrorContains(t, err, "SyncInterval")
	require.NoError(t, New[int, int]().Sync())
}

func TestAFullFileGoesOnAfterDeletes(t *testing.T) {
	const limit = 4 * mib
	for name, stop := range map[string]func(*vfstest.Disk, *Options[uint32, string]){
		"MaxSpillBytes": func(_ *vfstest.Disk, o *Options[uint32, string]) { o.MaxSpillBytes = limit },
		"a full disk":   func(d *vfstest.Disk, _ *Options[uint32, string]) { d.SetRoom(limit) },
	} {
		for _, budget := range []int64{mib, 64 * mib} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				disk, opts, value := new(vfstest.Disk), Options[uint32, string]{MemoryBudget: budget}, strings.Repeat("v", 500)
				stop(disk, &opts)
				model, n := map[uint32]string{}, uint32(0)
				for range 2 {
					m, err := openFile(disk, crashPath, &opts, mapfile.Config{Interval: time.Hour})
					require.NoError(t, err)
					for _, k := range slices.Sorted(maps.Keys(model))[:len(model)/2] {
						m.Delete(k)
						delete(model, k)
					}
					for ; err == nil; n++ {
						if _, _, err = m.TrySet(uint32(mix(n)), value); err == nil {
							model[uint32(mix(n))] = value
						}
					}
					require.ErrorIs(t, err, ErrSpillFull)
					require.Greater(t, len(model)*len(value), limit/5)
					require.LessOrEqual(t, m.Stats().SpillBytes, int64(limit))
					for range 100 {
						k, _, _ := m.PopMax()
						delete(model, k)
					}
					_, err = m.MarshalBinary()
					require.NoError(t, err)
					requireEntries(t, model, m)
					require.NoError(t, m.Close())
				}
			})
		}
	}
}

func TestEveryTuningCanBeReopened(t *testing.T) {
	for _, tuning := range []Tuning{{NodeLines: 1, GroupBytes: 1}, {NodeLines: 1, GroupBytes: mib}, {NodeLines: 3, GroupBytes: 200_000}, {NodeLines: 64}, {GroupBytes: mib}} {
		require.NoError(t, openError(tempPath(t), Options[int32, struct{}]{Tuning: tuning}), "%+v", tuning)
		require.NoError(t, openError(tempPath(t), Options[string, [256]byte]{Tuning: tuning}), "%+v", tuning)
		require.NoError(t, openError(tempPath(t), Options[int, string]{Tuning: tuning}), "%+v", tuning)
	}
}

func TestATransactionTooLargeToLogIsDurable(t *testing.T) {
	disk, opts := new(vfstest.Disk), Options[int, string]{MemoryBudget: mib}
	m, err := openFile(disk, crashPath, &opts, mapfile.Config{})
	require.NoError(t, err)
	want := map[int]string{}
	require.NoError(t, m.Transact(func(tx *Tx[int, string]) error {
		for i := range 600 {
			want[i] = strings.Repeat("v", 10_000+i)
			tx.Set(i, want[i])
		}
		return nil
	}))
	recovered, err := openFile(disk.Crash(rand.New(rand.NewPCG(1, 1))), crashPath, &opts, mapfile.Config{})
	require.NoError(t, err)
	requireEntries(t, want, recovered)
	require.NoError(t, errors.Join(m.Close(), recovered.Close()))
}

// onFailingDisk returns a map whose log's syncs are counted, and fail while failing is set.
func onFailingDisk(t *testing.T, interval time.Duration) (m *Map[uint64, uint64], disk *vfstest.Disk, syncs *atomic.Int64, failing *atomic.Bool) {
	syncs, failing = new(atomic.Int64), new(atomic.Bool)
	disk = &vfstest.Disk{Hook: func(c vfstest.Call) error {
		if c.Verb == vfstest.Sync && strings.HasSuffix(c.Path, logSuffix) {
			syncs.Add(1)
			if failing.Load() {
				return errInjected
			}
		}
		return nil
	}}
	m, err := openFile(disk, crashPath, &pairOptions{MemoryBudget: 8 * mib}, mapfile.Config{Interval: interval})
	require.NoError(t, err)
	return m, disk, syncs, failing
}

func lenAfterCrash(t *testing.T, disk *vfstest.Disk, seed uint64) int {
	m, err := openFile(disk.Crash(rand.New(rand.NewPCG(seed, 1))), crashPath, &pairOptions{MemoryBudget: 8 * mib}, mapfile.Config{})
	require.NoError(t, err)
	defer func() { require.NoError(t, m.Close()) }()
	return m.Len()
}

func TestAfterAFailedSyncEveryWriteFails(t *testing.T) {
	m, _, syncs, failing := onFailingDisk(t, 0)
	before := syncs.Load()
	require.NoError(t, m.SetAll(numbers(1000, 1)))
	require.Equal(t, before+1, syncs.Load(), "SetAll syncs once")
	failing.Store(true)
	require.ErrorIs(t, Try(func() { m.Set(0, 0) }), errInjected)
	failing.Store(false)
	for _, err := range []error{Try(func() { m.Delete(5000) }), m.Transact(func(*Tx[uint64, uint64]) error { return nil }), m.Sync(), m.SpillErr()} {
		require.ErrorIs(t, err, errInjected)
	}
	_, err := m.MarshalBinary()
	require.NoError(t, err)
	require.ErrorIs(t, m.Close(), errInjected)
}

func TestAnIntervalSyncsByItself(t *testing.T) {
	m, disk, _, _ := onFailingDisk(t, time.Millisecond)
	for i := range 3 {
		m.Set(uint64(i), 0)
		require.Eventually(t, func() bool { return lenAfterCrash(t, disk, 1) == i+1 }, time.Minute, time.Millisecond)
	}
	require.NoError(t, m.Close())
}

func TestAFailedCloseLosesNothing(t *testing.T) {
	m, disk, _, _ := onFailingDisk(t, time.Hour)
	require.NoError(t, m.SetAll(numbers(1000, 1)))
	disk.Hook = func(c vfstest.Call) error {
		if c.Verb == vfstest.Write && c.Path == crashPath {
			return errInjected
		}
		return nil
	}
	require.ErrorContains(t, m.Close(), "the log has every write")
	for seed := range uint64(10) {
		require.Equal(t, 1000, lenAfterCrash(t, disk, seed))
	}
}

func TestSetAllSyncsEvenIfItsSequencePanics(t *testing.T) {
	m, disk, _, _ := onFailingDisk(t, 0)
	require.Panics(t, func() {
		_ = m.SetAll(func(yield func(uint64, uint64) bool) {
			yield(1, 1)
			panic("in the sequence")
		})
	})
	require.Equal(t, 1, lenAfterCrash(t, disk, 1))
	require.NoError(t, m.Close())
}

func TestAnotherCollationSortsTheFileAgain(t *testing.T) {
	type (
		german struct {
			Name string `index:"collate=de"`
		}
		swedish struct {
			Name string `index:"collate=sv"`
		}
	)
	disk := new(vfstest.Disk)
	m, err := openFile(disk, crashPath, &Options[german, int]{MemoryBudget: mib}, mapfile.Config{})
	require.NoError(t, err)
	for i, name := range []string{"arm", "ärm", "zon", "öl"} {
		m.Set(german{name}, i)
	}
	m.Range(german{"o"}, german{"p"}).Clear()
	for _, left := range []*vfstest.Disk{disk.Kill(), disk} { // with those writes in the log, and closed
		require.NoError(t, m.Close())
		for range 2 {
			resorted, err := openFile(left, crashPath, &Options[swedish, int]{MemoryBudget: mib}, mapfile.Config{})
			require.NoError(t, err)
			require.Equal(t, "map[{arm}:0 {zon}:2 {ärm}:1]", resorted.String())
			require.True(t, resorted.Contains(swedish{"ärm"}))
			require.NoError(t, resorted.Close())
		}
	}
}

// A bubble's clock stands still while any goroutine runs, so no wait may spin until some time has passed.
func TestSyncedWritersFinishInABubble(t *testing.T) {
	const writers, writes = 16, 20
	path := tempPath(t)
	synctest.Test(t, func(t *testing.T) {
		m, err := OpenFile(path, Options[int, int]{MemoryBudget: 4 * mib, Concurrent: true})
		require.NoError(t, err)
		var all sync.WaitGroup
		for w := range writers {
			all.Go(func() {
				for i := range writes + w { // so that the crowd thins out
					m.Set(i*writers+w, m.Len())
				}
			})
		}
		all.Wait()
		require.Equal(t, writers*writes+writers*(writers-1)/2, m.Len())
		require.NoError(t, m.Close())
	})
}
