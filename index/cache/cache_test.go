package cache

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func errorOf[K, V any](cfg Config[K, V]) error {
	_, err := New(cfg)
	return err
}

func TestInvalidConfigNamesTheField(t *testing.T) {
	type config = Config[int, int]
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	for want, err := range map[string]error{
		"Config.MaxCost is 0":            errorOf(config{}),
		"Config.MaxCost is -1":           errorOf(config{MaxCost: -1}),
		"Config.Disk.MaxBytes is -1":     errorOf(config{MaxCost: 1, Disk: Disk{MaxBytes: -1}}),
		"Config.Disk.MaxBytes is 0":      errorOf(config{MaxCost: 1, Disk: Disk{Dir: "somewhere"}}),
		"Config.Disk.MemoryBudget is 1;": errorOf(config{MaxCost: 1, Disk: Disk{MaxBytes: mib, MemoryBudget: 1}}),
		"Config.Disk.MemoryBudget is -1": errorOf(config{MaxCost: 1, Disk: Disk{MaxBytes: mib, MemoryBudget: -1}}),
		"Config.Disk.Dir":                errorOf(config{MaxCost: 1, Disk: Disk{MaxBytes: mib, Dir: file}}),
		"Config.KeyCodec":                errorOf(Config[map[int]int, int]{MaxCost: 1}),
		"Score (chan int)":               errorOf(Config[struct{ Score chan int }, int]{MaxCost: 1}),
		"Config.ValueCodec":              errorOf(Config[int, func()]{MaxCost: 1, Disk: largeDisk(t)}),
		"Config.EntryCost":               errorOf(Config[string, int]{MaxCost: 1, Cost: func(int) int64 { return 1 }, EntryCost: modelCost}),
	} {
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), "Options.")
	}
}

func identityCost(v int64) int64 { return v }

func TestMaxCostHoldsWhenUpdatesGrow(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		c := open(t, Config[int, int64]{MaxCost: 1000, Cost: identityCost, Disk: disk})
		for cost := int64(1); cost <= 1000; cost *= 10 {
			for k := range 100 {
				require.True(t, c.Set(k, cost))
			}
			requireAgreement(t, c)
		}
	})
}

func TestUnusualCosts(t *testing.T) {
	c := open(t, Config[int, int64]{MaxCost: 10, Cost: identityCost})
	for _, cost := range []int64{11, math.MaxInt64, -1} {
		require.True(t, c.Set(1, 10))
		require.False(t, c.Set(1, cost))
		requireMiss(t, c, 1)
	}
	for k := range 100 {
		require.True(t, c.Set(k, 0))
	}
	require.Equal(t, 10, c.Len())
	require.EqualValues(t, 90, c.Stats().Evictions)

	huge := open(t, Config[int, int64]{MaxCost: math.MaxInt64, Cost: identityCost})
	for k := range 2 * costSamples {
		require.True(t, huge.Set(k, math.MaxInt64/3))
	}
	require.Equal(t, 3, huge.Len())
	require.NoError(t, huge.SetMaxCost(math.MaxInt64/2))
	require.Equal(t, 1, huge.Len())
}

func TestBurstOfSetsLosesNothing(t *testing.T) {
	n := scaled(50_000) // more than ristretto's queue holds
	c := open(t, Config[int, int64]{MaxCost: int64(n), Cost: identityCost})
	for k := range n {
		if !c.Set(k, 1) {
			require.FailNow(t, "Set was refused")
		}
	}
	require.Equal(t, n, c.Len())
	require.Equal(t, n, c.Clear())
	require.True(t, c.Set(1, 1))
	requireAgreement(t, c)
	requireKeys(t, c.Keys(), 1)
}

func TestInvalidationOvertakesAdmission(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		c := open(t, Config[string, int]{MaxCost: roomy, Disk: disk})
		for i := range scaled(1000) {
			c.Set("a/k", -1)
			c.Set("a/k", i)
			requireHit(t, c, "a/k", i)
			require.Equal(t, 1, c.Prefix("a/").Clear())
			requireMiss(t, c, "a/k")
			c.Wait()
			requireMiss(t, c, "a/k")
		}
	})
}

func TestPopularKeysStay(t *testing.T) {
	const keys, maxCost = 10_000, 500
	c := open(t, Config[uint64, int]{MaxCost: maxCost})
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.2, 1, keys-1)
	for range 20_000 {
		k := zipf.Uint64()
		if _, found := c.Get(k); !found {
			c.Set(k, 0)
		}
	}
	require.Equal(t, maxCost, c.Len())
	stats := c.Stats()
	require.Greater(t, stats.Hits, 2*stats.Misses)
	require.Equal(t, stats.Misses-maxCost, stats.Evictions)
}

func TestValuesInMemoryKeepTheirIdentity(t *testing.T) {
	c := open(t, Config[int, *int]{MaxCost: roomy})
	p := new(int)
	c.Set(1, p)
	c.Set(2, nil)
	got, _ := c.Get(1)
	require.Same(t, p, got)
	requireHit(t, c, 2, nil)
}

func TestLoopBodyMayUseTheCache(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk})
		for k := range 10 {
			c.Set(k, 0)
		}
		var seen [][2]int
		for k, v := range c.All() {
			seen = append(seen, [2]int{k, v})
			c.Range(k, k+2).Clear()
			c.Set(k+2, v+1)
			if k == 6 {
				require.NoError(t, c.Close())
			}
		}
		require.Equal(t, [][2]int{{0, 0}, {2, 1}, {4, 2}, {6, 3}}, seen)
		stats := c.Stats()
		require.Zero(t, stats.Hits+stats.Misses+stats.DiskErrors)
	})
}

func TestLeavingALoopReleasesTheLock(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		c := open(t, Config[int, int]{MaxCost: roomy, Disk: disk})
		c.Set(1, 1)
		c.Set(2, 2)
		for range c.All() {
			break
		}
		require.PanicsWithValue(t, "boom", func() {
			for range c.Keys() {
				panic("boom")
			}
		})
		c.Delete(1)
		require.Equal(t, []int{2}, slices.Collect(c.Keys()))
	})
}
