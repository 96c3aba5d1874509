package cache

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type report[K, V any] struct {
	key   K
	value V
	why   Reason
}

// A reportLog collects the calls of OnRemove.
type reportLog[K, V any] struct {
	mu      sync.Mutex
	reports []report[K, V]
}

func (l *reportLog[K, V]) add(k K, v V, why Reason) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reports = append(l.reports, report[K, V]{k, v, why})
}

func (l *reportLog[K, V]) take() (reports []report[K, V]) {
	l.mu.Lock()
	defer l.mu.Unlock()
	reports, l.reports = l.reports, nil
	return reports
}

func TestReasonNames(t *testing.T) {
	require.Equal(t, "Evicted Expired Replaced Deleted Reason(4)", fmt.Sprint(Evicted, Expired, Replaced, Deleted, Reason(4)))
}

func TestClearThenCloseReportsOnlyTheCleared(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		var log reportLog[string, int]
		c := open(t, Config[string, int]{MaxCost: roomy, Disk: disk, OnRemove: log.add})
		c.Set("cleared", 1)
		c.Clear()
		c.Set("discarded", 2)
		require.NoError(t, c.Close())
		c.Wait()
		require.Equal(t, []report[string, int]{{"cleared", 1, Deleted}}, log.take())
	})
}

func TestOnRemoveMayUseTheCache(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		var c *Cache[int, int]
		done := make(chan int, 1)
		c = open(t, Config[int, int]{MaxCost: roomy, Disk: disk, OnRemove: func(k, v int, _ Reason) {
			_, found := c.Get(k)
			assert.False(t, found)
			assert.NoError(t, c.SetMaxCost(roomy))
			if k == 100 {
				done <- v + c.Len()
				return
			}
			c.Set(k+1, v+k)
			c.Range(k, k+2).Clear()
		}})
		c.Set(1, 0)
		c.Delete(1)
		for range 100 { // each Wait sees at least one more link of the chain
			c.Wait()
		}
		require.Len(t, done, 1)
		require.Equal(t, 99*100/2, <-done)
	})
}

// OnRemove may free what a value holds, so no Get may find the value afterwards.
func TestGetNeverFindsWhatOnRemoveWasGiven(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		const entries = 5000
		var c *Cache[int, int]
		var reported, stillFound int
		c = open(t, Config[int, int]{MaxCost: roomy, Disk: disk, OnRemove: func(k, v int, _ Reason) {
			reported++
			if got, found := c.hit(k); found && got == v { // unlike Get, it never waits for the writer
				stillFound++
			}
		}})
		for v := range 2 * entries {
			c.Set(v%entries, v)
			if v == entries-1 {
				c.Wait()
			}
		}
		c.Clear()
		c.Wait()
		require.Equal(t, 2*entries, reported)
		require.Zero(t, stillFound)
	})
}

func TestShortBacklogHoldsUpOnlyWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, Config[int, int]{MaxCost: roomy, OnRemove: func(int, int, Reason) { time.Sleep(time.Second) }})
		start := time.Now()
		for v := range 4 {
			c.Set(1, v)
		}
		require.Equal(t, 1, c.Len())
		require.Zero(t, time.Since(start))
		c.Wait()
		require.Equal(t, 3*time.Second, time.Since(start))
	})
}

func TestEachValueIsReportedOnceUnderPressure(t *testing.T) {
	const writers, keys, size = 4, 1500, 2000
	for name, disk := range map[string]Disk{"memory": {}, "full disk": smallDisk(t)} {
		t.Run(name, func(t *testing.T) {
			var log reportLog[uint64, []byte]
			c := open(t, Config[uint64, []byte]{MaxCost: 50, Disk: disk, OnRemove: log.add})
			writes := uint64(scaled(2500))
			var wg sync.WaitGroup
			for writer := range uint64(writers) {
				wg.Go(func() {
					for id := writer * writes; id < (writer+1)*writes; id++ {
						assert.True(t, c.SetWithTTL(id%keys, payload(id, size), time.Duration(id%3)*time.Hour))
						c.Get(id * 7 % keys)
						if id%10 == 0 {
							c.Delete(id * 3 % keys)
						}
					}
				})
			}
			wg.Wait()
			requireAgreement(t, c)
			c.Clear()
			c.Wait()

			seen, byReason := map[uint64]bool{}, map[Reason]uint64{}
			for _, r := range log.take() {
				id := payloadID(t, r.value)
				require.False(t, seen[id])
				require.Equal(t, id%keys, r.key)
				seen[id] = true
				byReason[r.why]++
			}
			require.Len(t, seen, int(writers*writes))
			require.Positive(t, byReason[Evicted])
			require.Equal(t, c.Stats().Evictions, byReason[Evicted])
		})
	}
}

func TestClearLeavesExpiredEntriesElsewhereToTheJanitor(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		for k := range 1000 {
			c.SetWithTTL("a/"+strconv.Itoa(k), k, time.Millisecond)
		}
		c.SetWithTTL("b/expired", 1, time.Millisecond)
		c.Set("b/lasting", 1)
		time.Sleep(time.Millisecond)
		require.Equal(t, 1, c.Prefix("b/").Clear())
		require.EqualValues(t, 1, c.Stats().Expirations)
		require.Zero(t, c.Clear())
		require.EqualValues(t, 1001, c.Stats().Expirations)
	})
}
