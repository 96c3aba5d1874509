package index

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// A history is of calls on a few keys of a large map. 0 stands for absent.
const historyKeys = 4

type (
	registers [historyKeys]uint64
	call      struct {
		kind, key int
		value     uint64
	}
)

const (
	callGet = iota
	callSet
	callDelete
	callIncrement
	callClone
	callClear
	callKinds
)

func applyCall(state registers, c call) (after, seen registers) {
	after = state
	seen[c.key] = state[c.key]
	switch c.kind {
	case callSet:
		after[c.key] = c.value
	case callDelete:
		after[c.key] = 0
	case callIncrement:
		after[c.key]++
	case callClone:
		seen = state
	case callClear:
		after, seen = registers{}, registers{uint64(historyKeys - countZeros(state))}
	}
	return after, seen
}

func countZeros(r registers) int {
	return len(slices.DeleteFunc(r[:], func(v uint64) bool { return v != 0 }))
}

func makeCall(m *Map[uint64, uint64], first uint64, c call) (seen registers) {
	k := first + uint64(c.key)
	switch c.kind {
	case callGet:
		seen[c.key], _ = m.Get(k)
	case callSet:
		seen[c.key], _ = m.Set(k, c.value)
	case callDelete:
		seen[c.key], _ = m.Delete(k)
	case callIncrement:
		m.Update(k, func(old uint64, _ bool) (uint64, bool) {
			seen[c.key] = old
			return old + 1, true
		})
	case callClone:
		clone := m.Clone()
		for k, v := range clone.Range(first, first+historyKeys).All() {
			seen[k-first] = v
		}
		_ = clone.Close()
	case callClear:
		seen[0] = uint64(m.Range(first, first+historyKeys).Clear())
	}
	return seen
}

func TestCallsAreLinearizable(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		const clients, calls, first = 4, 400, 5001
		m := loaded(t, Options[uint64, uint64]{MemoryBudget: budget, Concurrent: true}, 100_000, 1000)
		var (
			clock   atomic.Int64
			history [clients * calls]porcupine.Operation
			group   errgroup.Group
		)
		for client := range clients {
			group.Go(func() error {
				r := rand.New(rand.NewPCG(uint64(client), 0))
				for i := range calls {
					c := call{r.IntN(callKinds), r.IntN(historyKeys), 1 + r.Uint64N(1000)}
					began := clock.Add(1)
					seen := makeCall(m, first, c)
					history[client*calls+i] = porcupine.Operation{ClientId: client, Input: c, Call: began, Output: seen, Return: clock.Add(1)}
					m.Set(r.Uint64N(100_000)*1000+500, 1) // splits, promotes and spills
				}
				return nil
			})
		}
		require.NoError(t, group.Wait())
		require.True(t, porcupine.CheckOperations(porcupine.Model{
			Init: func() any { return registers{} },
			Step: func(state, input, output any) (bool, any) {
				after, seen := applyCall(state.(registers), input.(call))
				return seen == output.(registers), after
			},
		}, history[:]))
		require.NoError(t, m.Check())
	})
}

// scanSteadyKeys checks that a scan is in order and sees all n even keys.
func scanSteadyKeys(m *Map[uint64, uint64], n int) error {
	next, even := uint64(0), 0
	for k, v := range m.All() {
		if k < next || v != valueOf(k) {
			return fmt.Errorf("key %d with value %d after key %d", k, v, next-1)
		}
		next, even = k+1, even+1-int(k%2)
	}
	if even != n {
		return fmt.Errorf("saw %d of the %d keys that were there throughout", even, n)
	}
	return nil
}

func churnOddKeys(m *Map[uint64, uint64], r *rand.Rand, n, writes int) {
	for range writes {
		k := r.Uint64N(uint64(n))*2 + 1
		if _, replaced := m.Set(k, valueOf(k)); replaced || r.IntN(2) == 0 {
			m.Delete(k)
		}
	}
}

func TestScansClonesAndCloseOverlapWrites(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		const n = 70_000
		m := loaded(t, Options[uint64, uint64]{MemoryBudget: budget, Concurrent: true}, n, 2)
		var (
			group  errgroup.Group
			rounds atomic.Int32
		)
		for worker := range 4 {
			r := rand.New(rand.NewPCG(uint64(worker), 1))
			group.Go(func() (err error) {
				closed := Try(func() {
					for err == nil {
						switch worker {
						case 0:
							churnOddKeys(m, r, n, 100)
						case 1:
							clone := m.Clone()
							churnOddKeys(clone, r, n, 50)
							err = scanSteadyKeys(clone, n)
							if r.IntN(2) == 0 { // the others are left to the collector
								err = errors.Join(err, clone.Close())
							}
						default:
							err = scanSteadyKeys(m, n)
							if int(rounds.Add(1)) >= scaled(8) {
								err = errors.Join(err, m.Close())
							}
						}
					}
				})
				if err != nil || !errors.Is(closed, ErrClosed) {
					return errors.Join(err, closed, m.Close())
				}
				return nil
			})
		}
		require.NoError(t, group.Wait())
	})
}

func TestClonesOfAPlainMapRunOnTheirOwnGoroutines(t *testing.T) {
	eachStorage(t, func(t *testing.T, budget int64) {
		const n = 70_000
		m := loaded(t, Options[uint64, uint64]{MemoryBudget: budget}, n, 2)
		var group errgroup.Group
		for i, own := range []*Map[uint64, uint64]{m.Clone(), m.Clone(), m} {
			group.Go(func() error {
				churnOddKeys(own, rand.New(rand.NewPCG(uint64(i), 2)), n, scaled(3000))
				var readers errgroup.Group
				for range 2 {
					readers.Go(func() error { return scanSteadyKeys(own, n) })
				}
				return errors.Join(readers.Wait(), own.Check(), own.Close())
			})
		}
		require.NoError(t, group.Wait())
	})
}

func TestClonesBesideReadersAndOtherClones(t *testing.T) {
	for _, n := range []int{0, 10, 300, 20_000} {
		m := loaded(t, Options[uint64, uint64]{}, n, 2)
		var group errgroup.Group
		for worker := range uint64(4) {
			group.Go(func() (err error) {
				for range 10 {
					clone := m.Clone()
					churnOddKeys(clone, rand.New(rand.NewPCG(worker, 3)), n+1, 20)
					m.Stats()
					err = errors.Join(err, scanSteadyKeys(m, n), scanSteadyKeys(clone, n), clone.Check())
				}
				return err
			})
		}
		require.NoError(t, group.Wait())
		require.Equal(t, n, m.Len())
	}
}

// A comparator is a way to hold one writer in the middle of its write.
func TestUnsynchronisedWritersAreCaught(t *testing.T) {
	inside, resume := make(chan struct{}, 100), make(chan struct{})
	m := NewFunc[int, int](func(a, b int) int {
		if a+b < 0 {
			inside <- struct{}{}
			<-resume
		}
		return a - b
	})
	m.Set(1, 1)
	var group errgroup.Group
	group.Go(func() error { return Try(func() { m.Set(-5, 5) }) })
	<-inside
	for _, write := range []func(){
		func() { m.Set(2, 2) }, func() { _, _, _ = m.TrySet(2, 2) }, func() { m.Delete(1) }, func() { m.PopMin() }, func() { m.Clear() },
	} {
		require.PanicsWithValue(t, "index: concurrent map writes: use Options.Concurrent, or a lock of your own", write)
	}
	close(resume)
	require.NoError(t, group.Wait())
	requireEntries(t, map[int]int{-5: 5, 1: 1}, m)
}
