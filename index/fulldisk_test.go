//go:build linux || darwin

package index

import (
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// inChildProcess reports whether the test is running in a process of its own,
// where no other test feels its limits. If not, it runs the test in one.
func inChildProcess(t *testing.T) bool {
	const inChild = "FPBTREE_TEST_IN_CHILD"
	if os.Getenv(inChild) != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), inChild+"=1")
	output, err := child.CombinedOutput()
	if child.ProcessState == nil {
		t.Skip("cannot run the test binary, as under an emulator:", err)
	}
	require.NoError(t, err, "%s", output)
	return false
}

func TestDroppedMapsGiveBackTheirDescriptors(t *testing.T) {
	if !inChildProcess(t) {
		return
	}
	dir := t.TempDir()
	var roomy syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &roomy))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 40, Max: roomy.Max}))
	for range 120 {
		require.Eventually(t, func() bool {
			_, err := Open(Options[uint64, uint64]{MemoryBudget: mib, SpillDir: dir})
			if err != nil {
				runtime.GC()
			}
			return err == nil
		}, time.Minute, time.Millisecond)
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &roomy))
}

func TestFullDisk(t *testing.T) {
	if !inChildProcess(t) {
		return
	}
	signal.Ignore(syscall.SIGXFSZ)
	var roomy syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &roomy))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: mib + 5000, Max: roomy.Max}))

	m := mustOpen(t, Options[uint64, uint64]{MemoryBudget: mib})
	err := m.SetAll(numbers(300_000, 1))
	require.ErrorIs(t, err, ErrSpillFull)
	require.ErrorIs(t, err, syscall.EFBIG)
	requireEntries(t, maps.Collect(numbers(m.Len(), 1)), m)
	for k, v := range numbers(200_000, 1) {
		m.Set(k, v)
	}
	require.ErrorIs(t, m.SpillErr(), syscall.EFBIG)

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &roomy))
	require.NoError(t, m.SetAll(numbers(300_000, 1)))
	require.NoError(t, m.SpillErr())
	require.LessOrEqual(t, m.Stats().MemoryBytes, int64(mib))
	requireEntries(t, maps.Collect(numbers(300_000, 1)), m)
}
