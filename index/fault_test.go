package index

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/spill/osmem"
	"github.com/fpbtree/fpbtree/spill/spilltest"
)

var errInjected = errors.New("injected fault")

// faultyFile fails some of the calls of one kind.
type faultyFile struct {
	osmem.File
	kind        string
	calls       int
	first, last int // the calls that fail
	noMmap      bool
}

func (f *faultyFile) fails(kind string) bool {
	if kind != f.kind {
		return false
	}
	f.calls++
	return f.first <= f.calls && f.calls <= f.last
}

func (f *faultyFile) WriteAt(b []byte, offset int64) (int, error) {
	if f.fails("write") {
		_, _ = f.File.WriteAt(b[:len(b)/2], offset) // a partial write that reports nothing written
		return 0, errInjected
	}
	return f.File.WriteAt(b, offset)
}

func (f *faultyFile) Truncate(size int64) error {
	if f.fails("grow") {
		return errInjected
	}
	return f.File.Truncate(size)
}

func (f *faultyFile) Map(offset int64, length int) ([]byte, error) {
	if f.fails("map") || f.PinnedByMappings() && f.fails("grow") { // such a file grows as it is mapped
		return nil, errInjected
	}
	if f.noMmap {
		return nil, nil
	}
	return f.File.Map(offset, length)
}

func (f *faultyFile) Unmap(mapped []byte) error {
	if f.noMmap {
		return nil
	}
	return f.File.Unmap(mapped)
}

// openOn opens a map, with a budget of any size, whose spill file is f.
func openOn[K, V any](t *testing.T, f *faultyFile, opts Options[K, V]) *Map[K, V] {
	defer spilltest.Wrap(func(actual osmem.File) osmem.File {
		f.File = actual
		return f
	})()
	opts.SpillDir = os.TempDir()
	m, err := open(&opts, nil)
	require.NoError(t, err)
	return m
}

// runFaultWorkload spills, promotes, clones and compacts, over size bytes of values.
func runFaultWorkload(t *testing.T, f *faultyFile, size int) {
	page := os.Getpagesize()
	m := openOn(t, f, Options[string, string]{MemoryBudget: int64(32<<10 + 12*page), Tuning: Tuning{NodeLines: 4, GroupBytes: page}})
	model := map[string]string{}
	var (
		snapshot      *Map[string, string]
		snapshotModel = map[string]string{}
	)
	r := rand.New(rand.NewPCG(5, 5))
	const steps = 120
	for step := range steps {
		key := fmt.Sprint(strings.Repeat("k", r.IntN(2)*100), r.IntN(200))
		value := strings.Repeat(string(rune('a'+step%26)), r.IntN(2)*r.IntN(4*size/steps))
		switch {
		case step == steps/2:
			snapshot = m.Clone()
			for k, v := range model {
				snapshotModel[k] = v
			}
		case step%7 == 0:
			k, _, _ := m.PopMin()
			delete(model, k)
		case step%2 == 0:
			m.Set(key, value)
			model[key] = value
		default:
			if _, _, err := m.TrySet(key, value); err == nil {
				model[key] = value
			} else {
				require.ErrorIs(t, err, ErrSpillFull)
				require.ErrorIs(t, err, errInjected)
			}
		}
	}
	requireEntries(t, snapshotModel, snapshot)
	require.NoError(t, snapshot.Close())
	m.From("2").Clear()
	for k := range model {
		if k >= "2" {
			delete(model, k)
		}
	}
	requireEntries(t, model, m)

	f.last = 0
	m.Set("", "")
	model[""] = ""
	require.NoError(t, m.SpillErr(), "spilling resumes by itself")
	requireEntries(t, model, m)
	require.NoError(t, m.Close())
}

// failEachCall runs the workload with each call of one kind failing: once, and from then on.
func failEachCall(t *testing.T, kind string) {
	pages := map[string]int{"write": 60, "grow": 400, "map": 600}[kind]
	size, healthy := pages*os.Getpagesize(), &faultyFile{kind: kind}
	runFaultWorkload(t, healthy, size)
	require.Greater(t, healthy.calls, 1)
	stride := 1
	if testing.Short() {
		stride += healthy.calls / 4
	}
	for n := 1; n <= healthy.calls; n += stride {
		runFaultWorkload(t, &faultyFile{kind: kind, first: n, last: n}, size)
		runFaultWorkload(t, &faultyFile{kind: kind, first: n, last: 1 << 30}, size)
	}
}

func TestEveryWriteGrowAndMapMayFail(t *testing.T) {
	for _, kind := range []string{"write", "grow", "map"} {
		t.Run(kind, func(t *testing.T) { failEachCall(t, kind) })
	}
}

// runPendingWorkload leaves writes of every kind pending while calls fail.
func runPendingWorkload(t *testing.T, f *faultyFile) {
	page := os.Getpagesize()
	m := openOn(t, f, Options[uint64, uint64]{MemoryBudget: int64(32<<10 + 32*page), Tuning: Tuning{NodeLines: 8, GroupBytes: page}})
	n := uint64(4 * page)
	model := map[uint64]uint64{}
	r := rand.New(rand.NewPCG(6, 6))
	const randomWrites = 5461 // whatever the size of a page
	for step := range n + randomWrites {
		k, err := 2*step, error(nil)
		if step >= n {
			k = r.Uint64N(2 * n)
		}
		switch {
		case step < n:
			m.Set(k, step)
		case step%3 == 0:
			_, _, err = m.TrySet(k, step)
		case step%3 == 1:
			err = m.TryUpdate(k, func(uint64, bool) (uint64, bool) { return step, true })
		default:
			m.Delete(k)
			delete(model, k)
			continue
		}
		if err == nil {
			model[k] = step
		} else if !errors.Is(err, ErrSpillFull) || !errors.Is(err, errInjected) {
			require.NoError(t, err)
		}
	}
	requireEntries(t, model, m)
	require.NoError(t, m.Close())
}

func TestEveryWriteMayFailWithWritesPending(t *testing.T) {
	healthy := &faultyFile{kind: "write"}
	runPendingWorkload(t, healthy)
	require.Greater(t, healthy.calls, 60)
	stride := 1
	if testing.Short() {
		stride += healthy.calls / 4
	}
	for n := 1; n <= healthy.calls; n += stride {
		runPendingWorkload(t, &faultyFile{kind: "write", first: n, last: n + n%2<<30})
	}
}

func TestWindowsFileMayFailToGrow(t *testing.T) {
	defer spilltest.Wrap(func(f osmem.File) osmem.File { return &spilltest.WindowsFile{File: f} })()
	failEachCall(t, "grow")
}

func TestSpillingWithoutMmap(t *testing.T) {
	runFaultWorkload(t, &faultyFile{noMmap: true}, 600*os.Getpagesize())
}
