package cache

import (
	"math"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

func TestExpiredEntryIsNeverReturned(t *testing.T) {
	for name, check := range map[string]func(*testing.T, *Cache[string, int]){
		"Get":   func(t *testing.T, c *Cache[string, int]) { requireMiss(t, c, "k") },
		"Keys":  func(t *testing.T, c *Cache[string, int]) { requireKeys(t, c.Keys()) },
		"Len":   func(t *testing.T, c *Cache[string, int]) { require.Zero(t, c.Len()) },
		"Clear": func(t *testing.T, c *Cache[string, int]) { require.Zero(t, c.Clear()) },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, c *Cache[string, int]) {
				const ttl = janitorPeriod / 2
				c.SetWithTTL("k", 1, ttl)
				c.Wait()
				time.Sleep(ttl - 1)
				requireHit(t, c, "k", 1)
				time.Sleep(time.Nanosecond)
				check(t, c)
			})
		})
	}
}

func TestOverwriteReplacesTTL(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		for key, ttl := range map[string]time.Duration{"forever": 0, "longest": math.MaxInt64, "shorter": time.Second} {
			c.SetWithTTL(key, 1, 3*time.Second)
			time.Sleep(time.Millisecond)
			c.SetWithTTL(key, 2, ttl)
		}
		time.Sleep(2 * time.Second)
		requireKeys(t, c.Keys(), "forever", "longest")
		time.Sleep(2 * time.Second)
		requireHit(t, c, "forever", 2)
		requireHit(t, c, "longest", 2)
		requireAgreement(t, c)
	})
}

func TestExpiredSpaceIsReclaimedUnread(t *testing.T) {
	inBubble(t, func(t *testing.T, c *Cache[string, int]) {
		for k := range 5 * expiryBatch {
			c.SetWithTTL(strconv.Itoa(k), k, time.Second)
		}
		c.Set("lasting", 1)
		time.Sleep(time.Second + janitorPeriod)
		synctest.Wait()
		stats := c.Stats()
		require.Equal(t, 1, stats.Index.Len)
		require.Zero(t, stats.Evictions)
		requireAgreement(t, c)
	})
}

func TestExpiredEntriesMakeRoomBeforeLiveOnes(t *testing.T) {
	const lasting, size = 100, 2000
	for _, cfg := range []Config[uint64, []byte]{{MaxCost: 3 * lasting}, {MaxCost: 10, Disk: smallDisk(t)}} {
		synctest.Test(t, func(t *testing.T) {
			c := open(t, cfg)
			for k := range uint64(lasting) {
				c.Set(k, payload(k, size))
			}
			for k := uint64(lasting); k < 20*lasting; k++ { // all before the janitor's first round
				c.Get(k)
				c.SetWithTTL(k, payload(k, size), 10*time.Microsecond)
				time.Sleep(time.Microsecond)
			}
			require.Zero(t, c.Stats().Evictions)
			for k := range uint64(lasting) {
				requireHit(t, c, k, payload(k, size))
			}
			requireAgreement(t, c)
		})
	}
}

func TestTTLSurvivesLeavingMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := open(t, Config[string, int]{MaxCost: roomy, Disk: largeDisk(t)})
		c.SetWithTTL("read", 1, 10*time.Millisecond)
		c.SetWithTTL("unread", 1, 10*time.Millisecond)
		c.forget()
		time.Sleep(5 * time.Millisecond)
		requireHit(t, c, "read", 1)
		time.Sleep(5 * time.Millisecond)
		requireMiss(t, c, "read")
		requireMiss(t, c, "unread")
	})
}
