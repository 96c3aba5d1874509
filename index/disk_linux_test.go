package index

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/fpbtree/fpbtree/spill/osmem"
	"github.com/fpbtree/fpbtree/spill/spilltest"
)

// slowDisk makes each wait for the file seem to have gone to the disk.
type slowDisk struct {
	osmem.File
	mappings [][]byte
	waits    atomic.Int64
	// onWait, if set, runs in place of the next wait.
	onWait atomic.Pointer[func()]
}

func (d *slowDisk) Map(offset int64, length int) ([]byte, error) {
	mapped, err := d.File.Map(offset, length)
	d.mappings = append(d.mappings, mapped)
	return mapped, err
}

func (*slowDisk) Probe(int64) osmem.Residence { return osmem.Coming }

func (d *slowDisk) ReadAt(p []byte, offset int64) (int, error) {
	if len(p) == 1 {
		d.waits.Add(1)
		if f := d.onWait.Swap(nil); f != nil {
			(*f)()
		}
	}
	return d.File.ReadAt(p, offset)
}

func (d *slowDisk) leavePageCache(t *testing.T) {
	fd := int(d.File.(interface{ Fd() uintptr }).Fd())
	require.NoError(t, unix.Fsync(fd))
	for _, mapped := range d.mappings {
		require.NoError(t, unix.Madvise(mapped, unix.MADV_DONTNEED))
	}
	require.NoError(t, unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED))
}

const slowEntries = 20_000

func slowKey(i int) string { return fmt.Sprintf("key%08d", i) }

// onSlowDisk returns a map that has noticed that its disk is slow.
func onSlowDisk(t *testing.T, valueBytes int) (*Map[string, string], *slowDisk) {
	disk := new(slowDisk)
	defer spilltest.Wrap(func(f osmem.File) osmem.File {
		disk.File = f
		return disk
	})()
	m := mustOpen(t, Options[string, string]{MemoryBudget: mib, Concurrent: true})
	for i := range slowEntries {
		m.Set(slowKey(i), strings.Repeat("v", valueBytes))
	}
	for i := 0; disk.waits.Load() < 10; i++ {
		m.Get(slowKey(i % slowEntries))
	}
	return m, disk
}

var diskCalls = map[string]func(m *Map[string, string], i int){
	"Get": func(m *Map[string, string], i int) { m.Get(slowKey(i)) },
	"GetMany": func(m *Map[string, string], i int) {
		m.GetMany([]string{slowKey(i), slowKey(i / 2)}, make([]string, 2), nil)
	},
	"Set":    func(m *Map[string, string], i int) { m.Set(slowKey(i), "new") },
	"Delete": func(m *Map[string, string], i int) { m.Delete(slowKey(i)) },
	"Update": func(m *Map[string, string], i int) {
		m.Update(slowKey(i), func(old string, _ bool) (string, bool) { return old, true })
	},
	"Floor": func(m *Map[string, string], i int) { m.Floor(slowKey(i)) },
	"Rank":  func(m *Map[string, string], i int) { m.Rank(slowKey(i)) },
	"Len":   func(m *Map[string, string], i int) { m.From(slowKey(i)).Len() },
	"Nth":   func(m *Map[string, string], i int) { m.Nth(i) },
	"All": func(m *Map[string, string], i int) {
		for range m.Range(slowKey(i), slowKey(i+500)).All() { //nolint:revive // reading is the point
		}
	},
	"Backward": func(m *Map[string, string], i int) {
		for range m.Range(slowKey(i), slowKey(i+500)).Backward() { //nolint:revive // the same
		}
	},
}

func TestAWaitForTheDiskHoldsNoLock(t *testing.T) {
	m, disk := onSlowDisk(t, 200)
	i := 0
	for name, call := range diskCalls {
		i += 700
		write := func() { m.Clone().Close() } //nolint:errcheck // it only has to get the lock
		disk.onWait.Store(&write)
		call(m, i)
		require.Nil(t, disk.onWait.Load(), "%s did not wait", name)
	}
	require.NoError(t, m.Check())
}

func TestACallSeesWhatHappenedWhileItWaited(t *testing.T) {
	m, disk := onSlowDisk(t, 200)
	meanwhile := func(f func()) { disk.onWait.Store(&f) }
	meanwhile(func() { m.Set(slowKey(1000), "other") })
	old, _ := m.Set(slowKey(1000), "mine")
	require.Equal(t, "other", old)
	meanwhile(func() { m.Range(slowKey(2000), slowKey(9000)).Clear() })
	for k := range m.From(slowKey(2000)).Keys() {
		require.Equal(t, slowKey(9000), k)
		break
	}
	meanwhile(func() { require.NoError(t, m.Close()) })
	_, _, err := m.TrySet(slowKey(10_000), "")
	require.ErrorIs(t, err, ErrClosed)
}

// faultsFromDisk counts the major faults, which are waits for the disk that hold a P, of calls at random keys.
func faultsFromDisk(t *testing.T, disk *slowDisk, calls int, call func(i int)) int {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Rusage
	disk.leavePageCache(t)
	r := rand.New(rand.NewPCG(1, 2))
	require.NoError(t, unix.Getrusage(unix.RUSAGE_THREAD, &before))
	for range calls {
		call(r.IntN(slowEntries))
	}
	require.NoError(t, unix.Getrusage(unix.RUSAGE_THREAD, &after))
	return int(after.Majflt - before.Majflt)
}

func TestReadsFromTheDiskTakeFewFaults(t *testing.T) {
	for _, valueBytes := range []int{200, 700} { // in the leaf, and in a record
		m, disk := onSlowDisk(t, valueBytes)
		for _, name := range []string{"Get", "GetMany", "Floor", "All", "Backward"} {
			const calls = 40
			require.Less(t, faultsFromDisk(t, disk, calls, func(i int) { diskCalls[name](m, i) }), calls/2, "%s of %d bytes", name, valueBytes)
		}
	}
}

func TestNthFindsItsLeafAmongPendingWrites(t *testing.T) {
	m, disk := onSlowDisk(t, 200)
	for _, i := range shuffled(slowEntries)[:1000] {
		m.Set(slowKey(i)+"+", "")
	}
	const calls = 100
	require.Less(t, faultsFromDisk(t, disk, calls, func(i int) { m.Nth(i) }), calls/2)
}
