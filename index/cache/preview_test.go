package cache

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPreviewGivesWayToLaterWrites(t *testing.T) {
	c, err := New(Config[string, string]{MaxCost: 10, Cost: func(string) int64 { return 100 }, Disk: Disk{MaxBytes: 16 << 20, Dir: t.TempDir()}})
	require.NoError(t, err)
	defer c.Close() //nolint:errcheck // nothing is kept
	old := strings.Repeat("o", 10_000)
	for want, meanwhile := range map[string]func(){
		old:   func() { c.Set("another", "") },
		"new": func() { c.Set("k", "new") },
		"":    func() { c.Delete("k") },
	} {
		c.Set("k", old)
		c.Set("filler", old) // which finishes k's last block
		c.Wait()
		c.mu.RLock()
		p := c.disk.beginPreview()
		c.mu.RUnlock()
		p.read("k")
		require.NotNil(t, p.record)
		meanwhile()
		c.mu.RLock()
		h, found := c.findAfter(&p, "k", withValue)
		c.mu.RUnlock()
		require.Equal(t, want != "", found)
		if found {
			got, err := c.decode(h)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
}
