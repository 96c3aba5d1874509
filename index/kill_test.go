//go:build unix

package index

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs"
)

// The writer's step n sets counterKey to n, and keysPerStep others to stepValue(n).
const killPathVariable, counterKey, keysPerStep, killKeys = "FPBTREE_TEST_KILL_PATH", -1, 20, 5000

func stepKey(n, i int) int   { return int(mix(uint32(n*keysPerStep+i)) % killKeys) }
func stepValue(n int) string { return fmt.Sprint(n, " ", strings.Repeat("v", n%600)) }

func openToKill(path string, interval time.Duration) (m *Map[int, string], steps int, err error) {
	m, err = openFile(vfs.OS, path, &Options[int, string]{MemoryBudget: mib}, mapfile.Config{Interval: interval, Eagerness: 8})
	if err == nil && m.Len() > 0 {
		counter, _ := m.Get(counterKey)
		_, err = fmt.Sscan(counter, &steps)
	}
	return m, steps, err
}

// writeUntilKilled prints the number of each step that is durable.
func writeUntilKilled(t *testing.T, path string) {
	fmt.Println(0)
	interval := time.Duration(os.Getpid()%2) * time.Millisecond
	m, n, err := openToKill(path, interval)
	require.NoError(t, err)
	for start := time.Now(); time.Since(start) < time.Minute; {
		n++
		require.NoError(t, m.Transact(func(tx *Tx[int, string]) error {
			for i := range keysPerStep {
				tx.Set(stepKey(n, i), stepValue(n))
			}
			tx.Set(counterKey, fmt.Sprint(n))
			return nil
		}))
		if interval == 0 || n%8 == 0 && m.Sync() == nil {
			fmt.Println(n)
		}
	}
}

func TestKillingAWriterLosesNothing(t *testing.T) {
	if path := os.Getenv(killPathVariable); path != "" {
		writeUntilKilled(t, path)
		return
	}
	t.Parallel()
	path, r := tempPath(t), rand.New(rand.NewPCG(crashSeed(), 4))
	model, modelSteps, promised := map[int]string{}, 0, 0
	for range scaled(200) {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), killPathVariable+"="+path)
		output, err := writer.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, writer.Start())
		lines := bufio.NewScanner(output)
		require.True(t, lines.Scan())
		time.AfterFunc(time.Duration(r.IntN(40_000))*time.Microsecond, func() { _ = writer.Process.Kill() })
		for lines.Scan() {
			_, err := fmt.Sscan(lines.Text(), &promised)
			require.NoError(t, err, lines.Text())
		}
		require.ErrorContains(t, writer.Wait(), "killed")
		if r.IntN(3) > 0 { // so that most writers recover for themselves, and some die at it
			continue
		}
		m, steps, err := openToKill(path, 0)
		require.NoError(t, err)
		require.GreaterOrEqual(t, steps, max(promised, modelSteps))
		for modelSteps < steps {
			modelSteps++
			model[counterKey] = fmt.Sprint(modelSteps)
			for i := range keysPerStep {
				model[stepKey(modelSteps, i)] = stepValue(modelSteps)
			}
		}
		requireEntries(t, model, m)
		require.NoError(t, m.Close())
	}
	require.Positive(t, modelSteps)
}
