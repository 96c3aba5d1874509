package index

import (
	"errors"
	"maps"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// eachKindOfMap runs a test on maps that hold "a": "1" and "b": "2".
func eachKindOfMap(t *testing.T, test func(t *testing.T, m *Map[string, string])) {
	type options = Options[string, string]
	for name, open := range map[string]func(*testing.T) *Map[string, string]{
		"zero":       func(*testing.T) *Map[string, string] { return new(Map[string, string]) },
		"NewFunc":    func(*testing.T) *Map[string, string] { return NewFunc[string, string](strings.Compare) },
		"Concurrent": func(t *testing.T) *Map[string, string] { return mustOpen(t, options{Concurrent: true}) },
		"budget":     func(t *testing.T) *Map[string, string] { return mustOpen(t, options{MemoryBudget: mib}) },
		"file": func(t *testing.T) *Map[string, string] {
			return mustOpenFile(t, filepath.Join(t.TempDir(), "m"), options{})
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := open(t)
			m.Set("a", "1")
			m.Set("b", "2")
			test(t, m)
		})
	}
}

func TestAFailedTransactionLeavesTheMapAsItWas(t *testing.T) {
	eachKindOfMap(t, func(t *testing.T, m *Map[string, string]) {
		want := maps.Collect(m.All())
		endingWith := func(end func(*Tx[string, string]) error) error {
			defer func() { requireEntries(t, want, m) }()
			return m.Transact(func(tx *Tx[string, string]) error {
				tx.Set("a", "changed")
				tx.Delete("b")
				tx.Set("c", strings.Repeat("new", 1000))
				return end(tx)
			})
		}
		require.Same(t, errRolledBack, endingWith(func(*Tx[string, string]) error { return errRolledBack }))
		another := &Error{Op: "Get", Err: ErrClosed}
		require.PanicsWithValue(t, another, func() { _ = endingWith(func(*Tx[string, string]) error { panic(another) }) })
		var exited sync.WaitGroup
		exited.Go(func() { _ = endingWith(func(*Tx[string, string]) error { runtime.Goexit(); return nil }) })
		exited.Wait()
		if m.e.Appender().Order() != nil { // whose keys have no limit
			return
		}
		tooLong := strings.Repeat("k", 1<<16)
		require.ErrorIs(t, endingWith(func(tx *Tx[string, string]) error { tx.Set(tooLong, ""); return nil }), ErrTooLarge)
		require.ErrorIs(t, endingWith(func(tx *Tx[string, string]) error {
			_ = Try(func() { tx.Set(tooLong, "") })
			return nil
		}), ErrTooLarge, "even if the callback recovers")
	})
}

func TestATxIsUsableOnlyInItsTransaction(t *testing.T) {
	eachKindOfMap(t, func(t *testing.T, m *Map[string, string]) {
		var kept *Tx[string, string]
		require.NoError(t, m.Transact(func(tx *Tx[string, string]) error { kept = tx; return nil }))
		require.NoError(t, m.Transact(func(*Tx[string, string]) error {
			require.ErrorContains(t, Try(func() { kept.Set("a", "") }), "after its Transact")
			return nil
		}))
		require.Error(t, Try(func() { kept.Get("a") }))
		require.Error(t, Try(func() { kept.Delete("a") }))
		require.NoError(t, m.Close())
		require.ErrorIs(t, m.Transact(func(*Tx[string, string]) error { return errors.New("called") }), ErrClosed)
	})
}

func TestUsingAPlainMapInItsTransactionPanics(t *testing.T) {
	m := mustOpenFile(t, filepath.Join(t.TempDir(), "m"), Options[int, int]{})
	clone := m.Clone()
	defer clone.Close() //nolint:errcheck // it is not the last
	for _, misuse := range []func(){func() { m.Set(2, 2) }, func() { m.Get(2) }, func() { _ = m.Close() }} {
		require.Panics(t, func() {
			_ = m.Transact(func(tx *Tx[int, int]) error {
				tx.Set(1, 1)
				clone.Set(1, 1) // which it may use
				misuse()
				return nil
			})
		})
		require.Zero(t, m.Len())
	}
}

func TestRollingBackRestoresTheKeysThemselves(t *testing.T) {
	folded := NewFunc[string, int](func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	folded.Set("One", 1)
	folded.Set("Two", 2)
	require.Error(t, folded.Transact(func(tx *Tx[string, int]) error {
		tx.Set("ONE", 10)
		tx.Delete("TWO")
		return errRolledBack
	}))
	require.Equal(t, "map[One:1 Two:2]", folded.String())

	var bytes Map[[]byte, int]
	bytes.Set([]byte{1}, 1)
	require.Error(t, bytes.Transact(func(tx *Tx[[]byte, int]) error {
		reused := []byte{1}
		tx.Delete(reused)
		reused[0] = 2
		tx.Set(reused, 2)
		reused[0] = 3
		return errRolledBack
	}))
	require.Equal(t, "map[[1]:1]", bytes.String())
}

func TestOthersSeeAllOfATransactionOrNone(t *testing.T) {
	const accounts, each = 3000, 100
	test := func(t *testing.T, m *Map[int, [30]int]) {
		for i := range accounts {
			m.Set(i, [30]int{each})
		}
		var group sync.WaitGroup
		for writer := range 3 {
			group.Go(func() {
				for i := range scaled(1000) {
					_ = m.Transact(func(tx *Tx[int, [30]int]) error {
						for j, change := range []int{-7, 7} {
							k := int(mix(uint32(writer<<20+2*i+j)) % accounts)
							balance, _ := tx.Get(k)
							tx.Set(k, [30]int{balance[0] + change})
							if i%5 == 0 {
								return errRolledBack
							}
						}
						return nil
					})
				}
			})
		}
		for range 30 {
			snapshot, total := m.Clone(), 0
			for balance := range snapshot.Values() {
				total += balance[0]
			}
			require.Equal(t, accounts*each, total)
			require.NoError(t, snapshot.Close())
		}
		group.Wait()
		require.NoError(t, m.Check())
	}
	eachStorage(t, func(t *testing.T, budget int64) {
		test(t, mustOpen(t, Options[int, [30]int]{Concurrent: true, MemoryBudget: budget}))
	})
	test(t, mustOpenFile(t, filepath.Join(t.TempDir(), "m"), Options[int, [30]int]{Concurrent: true, MemoryBudget: mib, SyncInterval: time.Millisecond}))
}
