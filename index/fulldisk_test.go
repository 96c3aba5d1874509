//go:build linux || darwin

package index

import (
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestFullDisk lowers RLIMIT_FSIZE, in a child process so that no other test feels it.
func TestFullDisk(t *testing.T) {
	const inChild = "FPBTREE_TEST_FULL_DISK"
	if os.Getenv(inChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^TestFullDisk$")
		child.Env = append(os.Environ(), inChild+"=1")
		output, err := child.CombinedOutput()
		if child.ProcessState == nil {
			t.Skip("cannot run the test binary, as under an emulator:", err)
		}
		require.NoError(t, err, "%s", output)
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
