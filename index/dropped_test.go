package index

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/engine"
)

// A map's cleanup can reach all that its table can. One pointer from there back to
// the engine would keep the map's memory and file for good.
func TestDroppedMapsAreCollectedWhateverTheyLastDid(t *testing.T) {
	type texts = Map[int, string]
	value, options := string(make([]byte, 100)), Options[int, string]{MemoryBudget: mib, SpillDir: t.TempDir()}
	lastActs := map[string]func(m *texts) *texts{
		"append":    func(m *texts) *texts { return m },
		"prepend":   func(m *texts) *texts { m.Set(-1, value); return m },
		"overwrite": func(m *texts) *texts { m.Set(0, "new"); return m },
		"pop":       func(m *texts) *texts { m.PopMin(); return m },
		"append to a clone": func(m *texts) *texts {
			clone := m.Clone()
			clone.Set(m.Len(), value)
			require.NoError(t, m.Close())
			return clone
		},
		"undo": func(m *texts) *texts {
			next := m.Len()
			require.ErrorIs(t, m.Transact(func(tx *Tx[int, string]) error { tx.Set(next, value); return errInjected }), errInjected)
			return m
		},
		"load": func(m *texts) *texts {
			var saved bytes.Buffer
			_, err := m.WriteTo(&saved)
			require.NoError(t, err)
			_, err = m.ReadFrom(&saved)
			require.NoError(t, err)
			return m
		},
	}
	dropped := map[string]weak.Pointer[engine.Engine]{}
	for _, n := range []int{1, 100, 1000, 20_000} { // trees of one, two and three levels
		for name, act := range lastActs {
			m, err := Open(options)
			require.NoError(t, err)
			for k := range n {
				m.Set(k, value)
			}
			dropped[fmt.Sprint(name, " after ", n)] = weak.Make(act(m).reader())
		}
	}
	for name, e := range dropped {
		require.Eventually(t, func() bool {
			runtime.GC()
			return e.Value() == nil
		}, time.Minute, time.Millisecond, name)
	}
}
