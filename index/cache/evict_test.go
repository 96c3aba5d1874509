package cache

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func scatter(i uint64) uint64 { return i * 0x9E3779B97F4A7C15 }

func skipFillingIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("filling the disk takes too many writes")
	}
}

func TestLargeValueDropsAboutItsOwnSize(t *testing.T) {
	skipFillingIfShort(t)
	const small, large = 1000, mib
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: Disk{Dir: t.TempDir(), MaxBytes: 6 * mib}})
	for i := range uint64(12 * mib / small) {
		require.True(t, c.Set(scatter(i+1), payload(i, small)))
	}
	before := c.Stats().Evictions
	require.True(t, c.Set(0, payload(0, large)))
	require.InDelta(t, large/small, c.Stats().Evictions-before, large/small/2)
	c.forget()
	requireHit(t, c, 0, payload(0, large))
	requireAgreement(t, c)
}

func TestEvictionIsSteadyAndTheFileReachesMaxBytes(t *testing.T) {
	skipFillingIfShort(t)
	const size, maxBytes = 200, 2 * mib
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: Disk{Dir: t.TempDir(), MaxBytes: maxBytes}})
	var evictions, most uint64
	for i := range uint64(20_000) {
		c.Set(scatter(i), payload(i, size))
		stats := c.Stats()
		most, evictions = max(most, stats.Evictions-evictions), stats.Evictions
	}
	require.Positive(t, most)
	require.Less(t, most, uint64(c.Len()/20))
	require.Greater(t, c.Stats().Index.SpillBytes, int64(maxBytes*95/100))
}

func TestGroupsGrowWithTheFile(t *testing.T) {
	const kib, gib = 1 << 10, 1 << 30
	type sizes struct{ group, file int64 }
	for disk, want := range map[Disk]sizes{
		{MaxBytes: mib}:                              {0, mib},
		{MaxBytes: 4 * gib}:                          {0, 4 * gib},
		{MaxBytes: 16 * gib}:                         {64 * kib, 16 * gib},
		{MaxBytes: 256 * gib}:                        {mib, 256 * gib},
		{MaxBytes: math.MaxInt64}:                    {mib, 256 * gib},
		{MaxBytes: 512 * mib, MemoryBudget: mib}:     {128 * kib, 512 * mib},
		{MaxBytes: gib, MemoryBudget: mib}:           {128 * kib, 512 * mib},
		{MaxBytes: gib, MemoryBudget: math.MaxInt64}: {0, gib},
	} {
		options := disk.options()
		require.Equal(t, want, sizes{int64(options.Tuning.GroupBytes), options.MaxSpillBytes}, "%+v", disk)
	}
}

func TestOverwritesEvictNothingFromAHalfEmptyDisk(t *testing.T) {
	skipFillingIfShort(t)
	const keys, hotKeys, size = 1000, 10, 1000
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: smallDisk(t)})
	for k := range uint64(keys) {
		c.Set(k, payload(k, size))
	}
	for i := range uint64(5 * keys) {
		c.Set(i%hotKeys, payload(i%hotKeys, size))
	}
	for k := range uint64(keys) {
		requireHit(t, c, k, payload(k, size))
	}
	requireAgreement(t, c)
}

func TestCompactingEvictsNothingHoweverLittleIsStored(t *testing.T) {
	for _, shape := range []struct{ keys, size int }{{10, 8}, {1000, 8}, {1000, 50}, {300, 200}, {100, 1000}, {10, 20_000}} {
		for _, hotKeys := range []int{1, shape.keys} {
			r := rand.New(rand.NewPCG(uint64(shape.keys), uint64(hotKeys)))
			c := open(t, Config[uint64, []byte]{MaxCost: int64(2 + r.IntN(2*shape.keys)), Disk: Disk{MaxBytes: 64 * mib, Dir: t.TempDir()}})
			for k := range uint64(shape.keys) {
				c.Set(k, payload(k, shape.size))
			}
			for range 3 * minGarbageBytes / (shape.size + 32) {
				k := uint64(r.IntN(hotKeys))
				c.Set(k, payload(k, shape.size))
			}
			require.Zero(t, c.Stats().Evictions, "%+v, of which %d are overwritten", shape, hotKeys)
			require.Equal(t, shape.keys, c.Len())
			requireAgreement(t, c)
		}
	}
}

func TestOneHotKeyEvictsNothingFromAHalfFullDisk(t *testing.T) {
	skipFillingIfShort(t)
	const diskBytes = 16 * mib
	for _, size := range []int{2000, 30_000, 200_000} {
		c, keys := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: Disk{MaxBytes: diskBytes, Dir: t.TempDir()}}), diskBytes/2/size
		for k := range uint64(keys) {
			c.Set(k, payload(k, size))
		}
		hot := payload(0, size)
		for range 4 * keys {
			c.Set(0, hot)
		}
		require.Equal(t, keys, c.Len(), "values of %d bytes", size)
	}
}

func TestAValueOfOverHalfTheDiskTakesTheRoomOfRemovedOnes(t *testing.T) {
	const size = 5 * mib
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: Disk{MaxBytes: 8 * mib, Dir: t.TempDir()}})
	require.True(t, c.Set(1, payload(1, size)))
	require.True(t, c.Set(1, payload(2, size)), "an overwrite")
	c.Delete(1)
	require.True(t, c.Set(3, payload(3, size)), "after a delete")
	require.False(t, c.Set(4, payload(4, size)), "it evicts nothing")
	c.forget()
	requireHit(t, c, 3, payload(3, size))
}

func TestFullDiskKeepsWhatIsInMemory(t *testing.T) {
	const cheap, maxCost, size = 100, 1000, 2000
	cost := func(k uint64, _ []byte) int64 { return int64(1 + min(k/cheap, 1)*maxCost) }
	c := open(t, Config[uint64, []byte]{MaxCost: maxCost, EntryCost: cost, Disk: smallDisk(t)})
	for k := range uint64(3000) {
		require.True(t, c.Set(k, payload(k, size)))
	}
	require.Positive(t, c.Stats().Evictions)
	require.Equal(t, cheap, c.Range(0, cheap).Clear())
}

// One write cannot move all that is in memory here, and almost every entry is.
func TestEntriesInMemoryGoLast(t *testing.T) {
	skipFillingIfShort(t)
	const inMemory, small, large = 1000, 4000, 200_000
	var log reportLog[uint64, []byte]
	cost := func(_ uint64, v []byte) int64 { return int64(1 + len(v)/large*inMemory) }
	c := open(t, Config[uint64, []byte]{
		MaxCost: inMemory, EntryCost: cost, OnRemove: log.add,
		Disk: Disk{Dir: t.TempDir(), MaxBytes: 6 * mib},
	})
	for k := range uint64(inMemory) {
		require.True(t, c.SetWithTTL(k, payload(k, small), time.Duration(k%2)*time.Hour))
	}
	for k := uint64(inMemory); k < inMemory+60; k++ {
		require.True(t, c.Set(k, payload(k, large)))
	}
	require.NotEmpty(t, c.disk.stranded)
	for k := range uint64(inMemory) {
		require.True(t, c.Touch(k, time.Duration(k%3)*time.Hour))
	}
	requireAgreement(t, c)
	listed := maps.Collect(c.Range(0, inMemory).All())
	require.Equal(t, inMemory, len(listed))
	for k, v := range listed {
		require.Equal(t, payload(k, small), v)
	}

	// However each then leaves, it is reported once.
	c.Wait()
	require.NotEmpty(t, log.take())
	c.Delete(0)
	c.Set(1, nil)
	c.Range(2, 100).Clear()
	require.NoError(t, c.SetMaxCost(inMemory/2))
	requireAgreement(t, c)
	c.Delete(1)
	c.Range(2, inMemory).Clear()
	c.Wait()
	for _, r := range log.take() {
		if r.key < inMemory && len(r.value) > 0 {
			require.Equal(t, listed[r.key], r.value)
			delete(listed, r.key)
		}
	}
	require.Empty(t, listed)
	require.Zero(t, c.Stats().DiskErrors)
	requireAgreement(t, c)
}

func TestKeysInMemoryCannotChokeTheDisk(t *testing.T) {
	skipFillingIfShort(t)
	cost := func(v []byte) int64 { return int64(1 + len(v)*roomy) }
	c := open(t, Config[string, []byte]{MaxCost: roomy, Cost: cost, Disk: smallDisk(t)})
	for i := range 3000 {
		key := strconv.Itoa(i) + strings.Repeat("k", 4000)
		require.True(t, c.Set(key, make([]byte, i%2)), "key %d", i)
	}
	require.Zero(t, c.Stats().DiskErrors)
	requireAgreement(t, c)
}

func TestFullDiskStillBuffersScatteredKeys(t *testing.T) {
	skipFillingIfShort(t)
	const size, maxBytes, filling, measured = 200, 12 * mib, 55_000, 10_000
	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: Disk{Dir: t.TempDir(), MaxBytes: maxBytes, MemoryBudget: mib}})
	var before Stats
	for i := range uint64(filling + measured) {
		if i == filling {
			before = c.Stats()
		}
		c.Set(scatter(i), payload(i, size))
	}
	after := c.Stats()
	require.Positive(t, before.Evictions)
	require.InDelta(t, measured, after.Evictions-before.Evictions, measured/5)
	require.Less(t, after.Index.Spills-before.Index.Spills, uint64(measured/5))
	require.Greater(t, after.Index.SpillBytes, int64(maxBytes*95/100))
}

func TestIdleCacheGivesBackTheFile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: Disk{Dir: t.TempDir(), MaxBytes: 16 * mib, MemoryBudget: mib}})
		for k := range uint64(2000) {
			c.SetWithTTL(k, payload(k, 4000), time.Duration(k%100)*time.Millisecond)
		}
		require.Greater(t, c.Stats().Index.SpillBytes, int64(6*mib))
		time.Sleep(janitorPeriod)
		synctest.Wait()
		require.Less(t, c.Stats().Index.SpillBytes, int64(2*mib))
		for k := uint64(0); k < 2000; k += 100 {
			requireHit(t, c, k, payload(k, 4000))
		}
		requireAgreement(t, c)
	})
}

func TestFullDiskHoldsAllThatWasNotReported(t *testing.T) {
	model := map[uint64][]byte{}
	var log reportLog[uint64, []byte]
	c := open(t, Config[uint64, []byte]{MaxCost: 30, Disk: smallDisk(t), OnRemove: log.add})
	rng := rand.New(rand.NewPCG(5, 6))
	for id := range uint64(scaled(5000)) {
		k := rng.Uint64N(600)
		v, found := c.Get(k)
		require.True(t, found == (model[k] != nil) && bytes.Equal(model[k], v), "step %d", id)
		if rng.IntN(20) == 0 {
			c.Range(k, k+3).Clear()
		} else {
			model[k] = payload(id, 8+rng.IntN(8<<rng.IntN(15)))
			require.True(t, c.SetWithTTL(k, model[k], time.Duration(id%2)*time.Hour))
		}
		c.Wait()
		for _, r := range log.take() {
			if bytes.Equal(model[r.key], r.value) {
				delete(model, r.key)
			}
		}
	}
	require.Positive(t, c.Stats().Evictions)
	require.Equal(t, len(model), c.Len())
	requireAgreement(t, c)
}
