package cache

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	faultKeys      = 400
	faultValueSize = 8000
)

// spillFile opens the cache's file, which has no name, through its descriptor.
func spillFile(t *testing.T, dir string) *os.File {
	dir, err := filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	links, err := filepath.Glob("/proc/self/fd/*")
	require.NoError(t, err)
	for _, link := range links {
		if target, _ := os.Readlink(link); strings.HasPrefix(target, dir+"/") {
			file, err := os.OpenFile(link, os.O_RDWR, 0)
			require.NoError(t, err)
			return file
		}
	}
	require.FailNow(t, "no file is open in "+dir)
	return nil
}

// fill sets every key, and returns which were stored.
func fill(c *Cache[uint64, []byte], round uint64) (stored [faultKeys]bool) {
	for k := range uint64(faultKeys) {
		stored[k] = c.Set(k, payload(k+round, faultValueSize))
	}
	return stored
}

// verify checks that each key misses or has the value that fill stored.
func verify(t *testing.T, c *Cache[uint64, []byte], round uint64, stored [faultKeys]bool) (hits int) {
	for k := range uint64(faultKeys) {
		if v, found := c.Get(k); found {
			require.True(t, stored[k] && bytes.Equal(payload(k+round, faultValueSize), v), "key %d", k)
			hits++
		}
	}
	for k, v := range c.All() {
		require.True(t, stored[k] && bytes.Equal(payload(k+round, faultValueSize), v), "key %d", k)
	}
	return hits
}

func TestDamagedFile(t *testing.T) {
	for name, damage := range map[string]func(*os.File) error{
		"truncated": func(f *os.File) error { return f.Truncate(0) },
		"overwritten": func(f *os.File) (err error) {
			for at := int64(500); at < mib && err == nil; at += 3000 {
				_, err = f.WriteAt([]byte("damage"), at)
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			disk := largeDisk(t)
			c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: disk})
			stored := fill(c, 0)
			file := spillFile(t, disk.Dir)
			require.NoError(t, damage(file))
			require.NoError(t, file.Close())

			require.Less(t, verify(t, c, 0, stored), faultKeys)
			require.Positive(t, c.Stats().DiskErrors)
			verify(t, c, 1, fill(c, 1))
			require.Equal(t, faultKeys, verify(t, c, 2, fill(c, 2)), "the cache did not recover")
			requireAgreement(t, c)
		})
	}
}

// The limit on file size applies to the whole process, so this runs in a child.
func TestFullFileSystem(t *testing.T) {
	const inChild = "FPBTREE_CACHE_TEST_CHILD"
	if testing.Short() {
		t.Skip("short runs may be emulated, and unable to start themselves")
	}
	if os.Getenv(inChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return
	}

	c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: largeDisk(t)})
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: mib / 2, Max: limit.Max}))
	for round := range uint64(2) {
		require.Greater(t, verify(t, c, round, fill(c, round)), faultKeys/10)
	}
	require.Positive(t, c.Stats().DiskErrors)

	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	require.Equal(t, faultKeys, verify(t, c, 2, fill(c, 2)), "the cache did not recover")
	requireAgreement(t, c)
}

func TestSaveAfterADiskFaultKeepsTheOldFile(t *testing.T) {
	for name, mend := range map[string]func(*Cache[uint64, []byte]){
		"refilled": func(c *Cache[uint64, []byte]) { fill(c, 1) },
		"cleared":  func(c *Cache[uint64, []byte]) { c.Clear() },
	} {
		t.Run(name, func(t *testing.T) {
			disk, path := largeDisk(t), filepath.Join(t.TempDir(), "cache")
			var log reportLog[uint64, []byte]
			c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: disk, OnRemove: log.add})
			fill(c, 0)
			require.NoError(t, c.Save(path))
			good, err := os.ReadFile(path)
			require.NoError(t, err)
			file := spillFile(t, disk.Dir)
			require.NoError(t, file.Truncate(0))
			require.NoError(t, file.Close())

			require.ErrorContains(t, c.Save(path), "reading the disk tier")
			c.Wait()
			c.Range(0, faultKeys).Clear()
			require.Zero(t, c.Len(), "the fault did not empty the cache")
			c.Wait()
			require.GreaterOrEqual(t, len(log.take()), 10, "the values in memory were not reported")
			for range 2 {
				require.ErrorContains(t, c.Save(path), "a disk fault has emptied the cache")
			}
			left, err := os.ReadFile(path)
			require.NoError(t, err)
			require.True(t, bytes.Equal(good, left))

			mend(c)
			require.NoError(t, c.Save(path))
		})
	}
}

func TestClearThatMeetsAFaultLeavesTheCacheFitToSave(t *testing.T) {
	for name, onRemove := range map[string]func(uint64, []byte, Reason){
		"at once":    nil,
		"in batches": func(uint64, []byte, Reason) {},
	} {
		t.Run(name, func(t *testing.T) {
			disk := largeDisk(t)
			c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: disk, OnRemove: onRemove})
			for k := range uint64(5000) { // enough for the first timers to be in the file
				require.True(t, c.SetWithTTL(k, payload(k, 1000), time.Hour))
			}
			file := spillFile(t, disk.Dir)
			require.NoError(t, file.Truncate(0))
			require.NoError(t, file.Close())

			c.Clear()
			require.Positive(t, c.Stats().DiskErrors)
			require.NoError(t, c.Save(filepath.Join(t.TempDir(), "cache")))
		})
	}
}

func TestSaveFailsOnceFailedWritesHaveDrainedTheCache(t *testing.T) {
	for name, mend := range map[string]func(*Cache[uint64, []byte]){
		"refilled": func(c *Cache[uint64, []byte]) { fill(c, 2) },
		"cleared":  func(c *Cache[uint64, []byte]) { c.Clear() },
	} {
		t.Run(name, func(t *testing.T) {
			disk, path := largeDisk(t), filepath.Join(t.TempDir(), "cache")
			c := open(t, Config[uint64, []byte]{MaxCost: 10, Disk: disk})
			fill(c, 0)
			writable := spillFile(t, disk.Dir)
			readOnly, err := os.Open(writable.Name())
			require.NoError(t, err)
			descriptor, err := strconv.Atoi(filepath.Base(writable.Name()))
			require.NoError(t, err)
			replaceWith := func(f *os.File) {
				require.NoError(t, syscall.Dup3(int(f.Fd()), descriptor, syscall.O_CLOEXEC))
				require.NoError(t, f.Close())
			}

			replaceWith(readOnly)
			for k := range uint64(faultKeys) {
				c.Set(faultKeys+k, payload(k, faultValueSize))
			}
			require.Less(t, c.Len(), faultKeys/2)
			require.ErrorContains(t, c.Save(path), "failed writes have cost the cache most of its entries")
			require.NoFileExists(t, path)

			replaceWith(writable)
			mend(c)
			require.NoError(t, c.Save(path))
		})
	}
}
