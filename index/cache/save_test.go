package cache

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/savefile"
)

func saved[K, V any](t require.TestingT, c *Cache[K, V]) []byte {
	var file bytes.Buffer
	n, err := c.WriteTo(&file)
	require.NoError(t, err)
	require.EqualValues(t, file.Len(), n)
	return file.Bytes()
}

func requireTTL[K, V any](t require.TestingT, c *Cache[K, V], k K, want time.Duration) {
	left, found := c.TTL(k)
	require.True(t, found, "TTL(%v)", k)
	require.Equal(t, want, left, "TTL(%v)", k)
}

// The clock of a bubble starts at this time, which is when the file was saved.
var releasedAt = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// The file in testdata is never to be written again: every later version must load it.
func TestReleasedFileLoads(t *testing.T) {
	eachTier(t, func(t *testing.T, disk Disk) {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Until(releasedAt.Add(time.Minute)))
			c := open(t, Config[row, []string]{MaxCost: roomy, Disk: disk})
			require.NoError(t, c.Load(filepath.Join("testdata", "v1.cache")))
			require.Equal(t, map[row][]string{{1, "lasting"}: {"a", "b"}, {2, "an hour"}: {}}, maps.Collect(c.All()))
			requireTTL(t, c, row{1, "lasting"}, 0)
			requireTTL(t, c, row{2, "an hour"}, 59*time.Minute)
		})
	})
}

func TestTimePassesBetweenSaveAndLoad(t *testing.T) {
	inBubble(t, func(t *testing.T, before *Cache[string, int]) {
		path := filepath.Join(t.TempDir(), "cache")
		for key, ttl := range map[string]time.Duration{"brief": time.Second, "long": time.Hour, "longest": math.MaxInt64, "kept": 0} {
			before.SetWithTTL(key, 1, ttl)
		}
		require.NoError(t, before.Save(path))
		time.Sleep(time.Second)

		after := open(t, Config[string, int]{MaxCost: roomy})
		after.SetWithTTL("kept", 2, time.Minute)
		require.NoError(t, after.Load(path))
		require.Equal(t, map[string]int{"kept": 2, "long": 1, "longest": 1}, maps.Collect(after.All()))
		requireTTL(t, after, "long", time.Hour-time.Second)
		requireTTL(t, after, "kept", time.Minute)
	})
}

func TestLoadingEvictsNothing(t *testing.T) {
	const n, size = 1000, 4000
	large := open(t, Config[uint64, []byte]{MaxCost: n})
	for k := range uint64(n) {
		large.Set(k, payload(k, size))
	}
	file := saved(t, large)
	for name, disk := range map[string]Disk{"memory": {}, "disk": smallDisk(t)} {
		t.Run(name, func(t *testing.T) {
			c := open(t, Config[uint64, []byte]{MaxCost: n / 4, Disk: disk})
			c.Set(n, payload(n, size))
			_, err := c.ReadFrom(bytes.NewReader(file))
			require.NoError(t, err)
			require.GreaterOrEqual(t, c.Len(), n/4)
			require.Less(t, c.Len(), n)
			require.Zero(t, c.Stats().Evictions)
			requireHit(t, c, n, payload(n, size))
			requireAgreement(t, c)
		})
	}
}

func TestDamagedSaveAddsNoWrongEntry(t *testing.T) {
	const n, size = 100, 2000
	c := open(t, Config[uint64, []byte]{MaxCost: n})
	for k := range uint64(n) {
		c.Set(k, payload(k, size))
	}
	file := saved(t, c)
	for at := 10; at < len(file); at += len(file) / 20 {
		altered := bytes.Clone(file)
		altered[at] ^= 1
		for _, damaged := range [][]byte{altered, file[:at]} {
			c.Clear()
			_, err := c.ReadFrom(bytes.NewReader(damaged))
			require.ErrorIs(t, err, index.ErrCorrupt)
			require.LessOrEqual(t, c.Len(), at/size)
			for k, v := range c.All() {
				require.True(t, bytes.Equal(payload(k, size), v))
			}
		}
	}
}

// closingWriter closes a cache that is being written to it.
type closingWriter struct{ cache *Cache[int, int] }

func (w closingWriter) Write(b []byte) (int, error) { return len(b), w.cache.Close() }

func TestSaveAndLoadErrors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache")
	c := open(t, Config[int, int]{MaxCost: roomy, KeyCodec: decimalCodec{}, ValueCodec: decimalCodec{}})
	require.ErrorIs(t, c.Load(path), fs.ErrNotExist)
	for k := range 5000 {
		c.Set(k, k)
	}
	require.NoError(t, c.Save(path))
	good, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, 5000, c.Clear())
	require.NoError(t, c.Load(path))
	requireHit(t, c, 4999, 4999)

	require.ErrorIs(t, open(t, Config[string, int]{MaxCost: 1}).Load(path), savefile.ErrFormat)
	require.ErrorContains(t, open(t, Config[int, func()]{MaxCost: 1}).Save(path), "Config.ValueCodec is needed")
	c.Set(1, -1)
	require.ErrorIs(t, c.Save(path), errCodec)
	c.Delete(1)
	_, err = c.WriteTo(closingWriter{c})
	require.ErrorIs(t, err, index.ErrClosed)
	require.ErrorIs(t, c.Save(path), index.ErrClosed)
	require.ErrorIs(t, c.Load(path), index.ErrClosed)

	left, err := os.ReadFile(path)
	require.NoError(t, err)
	require.True(t, bytes.Equal(good, left), "a failed Save changed the file")
}

// interruptedReader calls a function before its first read.
type interruptedReader struct {
	io.Reader
	first func()
}

func (r interruptedReader) Read(b []byte) (int, error) {
	r.first()
	return r.Reader.Read(b)
}

func TestLoadingBringsNothingBack(t *testing.T) {
	source := open(t, Config[string, int]{MaxCost: roomy})
	for _, k := range []string{"cleared/1", "cleared/2", "deleted", "expired", "kept", "refused", "touched", "updated"} {
		source.Set(k, 1)
	}
	file, entries := saved(t, source), source.Len()
	eachTier(t, func(t *testing.T, disk Disk) {
		synctest.Test(t, func(t *testing.T) {
			c := open(t, Config[string, int]{MaxCost: roomy, Disk: disk})
			c.Set("touched", 2)
			_, err := c.ReadFrom(interruptedReader{bytes.NewReader(file), sync.OnceFunc(func() {
				c.Prefix("cleared/").Clear()
				c.Delete("deleted")
				c.SetWithTTL("expired", 2, time.Second)
				c.SetWithTTL("refused", 2, -1)
				c.Touch("touched", time.Second)
				c.Update("updated", func(int, bool) (int, bool) { return 0, false })
				time.Sleep(time.Second)
			})})
			require.NoError(t, err)
			requireKeys(t, c.Keys(), "kept")

			_, err = c.ReadFrom(bytes.NewReader(file))
			require.NoError(t, err)
			require.Equal(t, entries, c.Len(), "only a running load is overruled")
		})
	})
}

// gatedCodec holds up the first value that it encodes.
type gatedCodec struct {
	decimalCodec
	held *atomic.Bool
	open chan struct{}
}

func (c gatedCodec) Append(dst []byte, v int) ([]byte, error) {
	if c.held.CompareAndSwap(false, true) {
		c.open <- struct{}{}
		<-c.open
	}
	return c.decimalCodec.Append(dst, v)
}

func TestSlowSaveDoesNotUndoALaterOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache")
	codec := gatedCodec{held: new(atomic.Bool), open: make(chan struct{})}
	c := open(t, Config[int, int]{MaxCost: roomy, ValueCodec: codec})
	c.Set(0, 1)
	var saves sync.WaitGroup
	saves.Go(func() { assert.NoError(t, c.Save(path)) })
	<-codec.open
	c.Set(0, 2)
	second := make(chan struct{})
	saves.Go(func() {
		assert.NoError(t, c.Save(path))
		close(second)
	})
	select {
	case <-second:
	case <-time.After(50 * time.Millisecond): // only a chance to overtake, which it must not take
	}
	close(codec.open)
	saves.Wait()

	c.Clear()
	require.NoError(t, c.Load(path))
	requireHit(t, c, 0, 2)
}
