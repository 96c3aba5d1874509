package index

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs/vfstest"
)

// crashTest runs a stream, and looks at what crashes would leave.
type crashTest struct {
	subject crashSubject
	seed    uint64
	calls   int
	// inject, if set, comes before each call of the disk, and may fail it.
	inject func(c vfstest.Call, disk *vfstest.Disk) error
	// crashes says how many to try before a call.
	crashes func(c vfstest.Call) int

	history history
	disk    *vfstest.Disk
	mu      sync.Mutex
	r       *rand.Rand
	err     error
}

func changesTheDisk(c vfstest.Call) bool {
	return !slices.Contains([]vfstest.Verb{vfstest.Read, vfstest.Open, vfstest.Size, vfstest.Lock}, c.Verb)
}

func (c *crashTest) run() error {
	c.history.states, c.r = []digest{0}, rand.New(rand.NewPCG(c.seed, 2))
	c.disk = &vfstest.Disk{Hook: func(call vfstest.Call) error {
		if c.crashes != nil && changesTheDisk(call) {
			c.crash(c.crashes(call), call)
		}
		if c.inject == nil {
			return nil
		}
		var disk *vfstest.Disk
		c.history.around(func() { disk = c.disk })
		return c.inject(call, disk)
	}}
	err := c.subject.run(&c.disk, &c.history, c.seed, c.calls)
	c.crash(4, vfstest.Call{Verb: "the end"})
	c.mu.Lock()
	defer c.mu.Unlock()
	return errors.Join(err, c.err)
}

func (c *crashTest) crash(times int, before vfstest.Call) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; times > 0 && c.err == nil; times-- {
		var left *vfstest.Disk
		allowed := c.history.around(func() { left = c.disk.Crash(c.r) })
		if err := c.recoverFrom(left, allowed, c.r.IntN(32) == 0); err != nil {
			c.err = fmt.Errorf("after a crash before %+v: %w", before, err)
		}
	}
}

// recoverFrom opens what a crash has left and, if asked, crashes again at each call of that.
func (c *crashTest) recoverFrom(left *vfstest.Disk, allowed []digest, again bool) error {
	var (
		mu      sync.Mutex
		seconds []*vfstest.Disk
	)
	left.Hook = func(call vfstest.Call) error {
		if again && changesTheDisk(call) {
			mu.Lock()
			defer mu.Unlock()
			seconds = append(seconds, left.Crash(c.r))
		}
		return nil
	}
	state, err := c.subject.read(left)
	if err == nil && !slices.Contains(allowed, state) {
		err = errors.New("the map is in no state that it has had since the last promise")
	}
	if files := left.Files(); err == nil && len(files) != 1 {
		err = fmt.Errorf("closing has left %v", slices.Collect(maps.Keys(files)))
	}
	for _, second := range seconds {
		if err == nil {
			err = c.recoverFrom(second, allowed, false)
		}
	}
	return err
}

func eachCrashSubject(t *testing.T, test func(t *testing.T, s crashSubject)) {
	for name, s := range crashSubjects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// crashSeed is that of the property tests, so that -rapid.seed gives other streams.
func crashSeed() uint64 {
	seed, _ := strconv.ParseUint(flag.Lookup("rapid.seed").Value.String(), 10, 64)
	return seed
}

func TestCrashAtEveryCall(t *testing.T) {
	eachCrashSubject(t, func(t *testing.T, s crashSubject) {
		test := crashTest{subject: s, seed: crashSeed(), calls: scaled(64), crashes: func(vfstest.Call) int { return 1 }}
		require.NoError(t, test.run())
	})
}

func TestCrashAfterEveryCallFails(t *testing.T) {
	eachCrashSubject(t, func(t *testing.T, s crashSubject) {
		// Reads are most of the calls, and fail alike, so only some of them take a turn.
		counts := func(c vfstest.Call, reads *atomic.Int64) bool { return c.Verb != vfstest.Read || reads.Add(1)%32 == 1 }
		for failing, reached := int64(1), true; reached; failing += int64(100 / scaled(100)) {
			var calls, reads atomic.Int64
			test := crashTest{subject: s, seed: crashSeed() + 1, calls: 16, inject: func(c vfstest.Call, _ *vfstest.Disk) error {
				if counts(c, &reads) && calls.Add(1) == failing {
					return errInjected
				}
				return nil
			}}
			test.crashes = func(c vfstest.Call) int { // at each sync that soon follows
				if since := calls.Load() - failing; c.Verb == vfstest.Sync && since >= 0 && since < 10 {
					return 1
				}
				return 0
			}
			require.NoError(t, test.run(), "with call %d failing", failing)
			reached = calls.Load() >= failing
		}
	})
}

// The next opening then reads a root that the disk lacks, and must not rely on it.
func TestCrashAfterASyncOfTheFileFails(t *testing.T) {
	t.Parallel()
	for failing, reached := int64(1), true; reached; failing++ {
		var syncs, since atomic.Int64
		test := crashTest{subject: crashSubjects["words"], seed: crashSeed(), calls: 8, inject: func(c vfstest.Call, _ *vfstest.Disk) error {
			if c.Verb == vfstest.Sync && c.Path == crashPath && syncs.Add(1) == failing {
				return errInjected
			}
			return nil
		}}
		test.crashes = func(c vfstest.Call) int {
			if syncs.Load() >= failing && c.Verb == vfstest.Sync && since.Add(1) < 6 {
				return scaled(16)
			}
			return 0
		}
		require.NoError(t, test.run(), "with sync %d failing", failing)
		reached = syncs.Load() >= failing
	}
}

// A killed writer may leave a root unsynced. A power cut in the next opening could tear that one as well as any that it writes.
func TestCrashWhileOpeningWhatAKillHasLeft(t *testing.T) {
	var killed []*vfstest.Disk
	disk, r, opts := new(vfstest.Disk), rand.New(rand.NewPCG(crashSeed(), 3)), pairOptions{MemoryBudget: mib}
	reopen := func(d *vfstest.Disk) {
		m, err := openFile(d, crashPath, &opts, mapfile.Config{})
		require.NoError(t, err)
		require.True(t, m.Contains(1))
		require.NoError(t, m.Close())
	}
	m, err := openFile(disk, crashPath, &opts, mapfile.Config{})
	require.NoError(t, err)
	m.Set(1, 1)
	beforeSyncs := func(d *vfstest.Disk, do func()) {
		var mu sync.Mutex
		d.Hook = func(c vfstest.Call) error {
			mu.Lock()
			defer mu.Unlock()
			if c.Verb == vfstest.Sync && c.Path == crashPath {
				do()
			}
			return nil
		}
	}
	beforeSyncs(disk, func() { killed = append(killed, disk.Kill()) })
	require.NoError(t, m.Close())
	reopen(disk)
	for _, left := range killed {
		var crashed []*vfstest.Disk
		beforeSyncs(left, func() {
			for len(crashed) < scaled(100) { // all before the first sync
				crashed = append(crashed, left.Crash(r))
			}
		})
		reopen(left)
		for _, d := range crashed {
			reopen(d)
		}
	}
}

func TestCrashWhileTheDiskFillsAndEmpties(t *testing.T) {
	eachCrashSubject(t, func(t *testing.T, s crashSubject) {
		for seed := range uint64(scaled(12)) {
			var calls atomic.Uint64
			test := crashTest{subject: s, seed: crashSeed() + seed, calls: 64, inject: func(c vfstest.Call, disk *vfstest.Disk) error {
				if c.Verb != vfstest.Write && c.Verb != vfstest.Allocate {
					return nil
				}
				switch calls.Add(1) % 120 {
				case seed*9 + 1:
					disk.SetRoom(int(seed) * 1500)
				case 0:
					disk.SetRoom(-1)
				}
				return nil
			}}
			test.crashes = func(vfstest.Call) int { return int(calls.Load() % 64 / 63) }
			require.NoError(t, test.run(), "seed %d", seed)
		}
	})
}

// syncSite names the sync that is being made, by the function that wanted it.
func syncSite(c vfstest.Call) string {
	var stack [32]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		_, name, inProduct := strings.Cut(frame.Function, "index/internal/")
		switch last := name[strings.LastIndex(name, ".")+1:]; {
		case !inProduct, strings.HasPrefix(name, "vfs"), slices.Contains([]string{"syncFile", "syncTo", "SyncAll"}, last), name == "wal.(*Log).Sync":
		case last == "writeRoots":
			return fmt.Sprint("the root at ", c.Offset)
		default:
			return fmt.Sprint(c.Verb, " in ", name, ", of the log: ", strings.HasSuffix(c.Path, "log"))
		}
	}
	return ""
}

func isSync(c vfstest.Call) bool { return c.Verb == vfstest.Sync || c.Verb == vfstest.SyncName }

func TestCrashTestFailsWithoutAnyOneSync(t *testing.T) {
	if testing.Short() {
		t.Skip("it tests the test")
	}
	var sites sync.Map // the subjects that reach each
	for name, s := range crashSubjects {
		test := crashTest{subject: s, seed: 1, calls: 200, inject: func(c vfstest.Call, _ *vfstest.Disk) error {
			if isSync(c) {
				sites.Store([2]string{syncSite(c), name}, nil)
			}
			return nil
		}}
		require.NoError(t, test.run())
	}
	subjects := map[string][]string{}
	for key := range sites.Range {
		site := key.([2]string)
		subjects[site[0]] = append(subjects[site[0]], site[1])
	}
	require.GreaterOrEqual(t, len(subjects), 11)
	for site, names := range subjects {
		t.Run(site, func(t *testing.T) {
			t.Parallel()
			slices.Sort(names)
			for seed := range 60 {
				var sinceSkipped atomic.Int64
				sinceSkipped.Store(1 << 30)
				test := crashTest{subject: crashSubjects[names[(seed+1)%len(names)]], seed: uint64(seed), calls: 200}
				test.inject = func(c vfstest.Call, _ *vfstest.Disk) error {
					if isSync(c) && syncSite(c) == site {
						sinceSkipped.Store(0)
						return vfstest.ErrPretend
					}
					return nil
				}
				test.crashes = func(c vfstest.Call) int {
					if since := sinceSkipped.Add(1); since < 6 || since < 200 && isSync(c) {
						return 2
					}
					return 0
				}
				if err := test.run(); err != nil {
					require.ErrorContains(t, err, "after a crash")
					return
				}
			}
			t.Error("no crash shows that this sync is needed")
		})
	}
}
