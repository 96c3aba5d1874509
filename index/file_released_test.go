package index

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs"
)

// Every later version must open the files in testdata/open-file. Never write them again: for a
// new version of the format, add a directory with -write-open-files DIR.
var openFilesDir = flag.String("write-open-files", "", "write the test files of OpenFile's format to this `directory`")

// keptFile is a map whose files are kept. Its writes leave records, pending writes and a log of every kind of change.
type keptFile[K, V any] struct {
	name    string
	key     func(int) K
	compare func(a, b K) int
	value   func(int) V
}

const keptEntries = 6000

func (k keptFile[K, V]) firstWrites(m *Map[K, V]) {
	for i := range keptEntries {
		m.Set(k.key(2*i), k.value(i))
	}
	k.scatter(m, 0)
}

func (k keptFile[K, V]) scatter(m *Map[K, V], round int) {
	for i := range 100 {
		n := int(mix(uint32(round*100+i)) % (2 * keptEntries))
		if i%3 == 0 {
			m.Delete(k.key(n))
		} else {
			m.Set(k.key(n), k.value(n+1))
		}
	}
}

func (k keptFile[K, V]) lastWrites(m *Map[K, V]) {
	k.scatter(m, 1)
	m.PopMax()
	m.Above(k.key(100)).To(k.key(140)).Clear()
}

func (k keptFile[K, V]) write(t *testing.T, dir string) {
	path := tempPath(t)
	keep := func(state string, suffixes ...string) {
		for _, suffix := range suffixes {
			var packed bytes.Buffer
			w, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
			_, err := w.Write(readFile(t, path+suffix))
			require.NoError(t, cmp.Or(err, w.Close(), os.WriteFile(filepath.Join(dir, k.name+"-"+state+suffix+".gz"), packed.Bytes(), 0o644)))
		}
	}
	open := func() *Map[K, V] {
		m, err := openFile(vfs.OS, path, &Options[K, V]{MemoryBudget: 256 << 10}, mapfile.Config{Interval: time.Hour})
		require.NoError(t, err)
		return m
	}
	m := open()
	k.firstWrites(m)
	require.NoError(t, m.Close())
	m = open()
	k.lastWrites(m)
	require.NoError(t, m.Sync())
	keep("crashed", "", logSuffix)
	require.NoError(t, m.Close())
	keep("closed", "")
}

func (k keptFile[K, V]) test(t *testing.T) {
	if *openFilesDir != "" {
		k.write(t, *openFilesDir)
	}
	for _, state := range []string{"closed", "crashed"} {
		t.Run(k.name+"/"+state, func(t *testing.T) {
			prefix, path := filepath.Join("testdata", "open-file", "v1", k.name+"-"+state), tempPath(t)
			packed, err := filepath.Glob(prefix + "*")
			require.NoError(t, err)
			require.NotEmpty(t, packed)
			for _, name := range packed {
				r, err := gzip.NewReader(bytes.NewReader(readFile(t, name)))
				require.NoError(t, err)
				data, err := io.ReadAll(r)
				require.NoError(t, cmp.Or(err, os.WriteFile(path+strings.TrimSuffix(name[len(prefix):], ".gz"), data, 0o600)))
			}
			m, want := mustOpenFile(t, path, Options[K, V]{MemoryBudget: mib, SyncInterval: time.Hour}), NewFunc[K, V](k.compare)
			k.firstWrites(want)
			k.lastWrites(want)
			for round := 2; round < 5; round++ { // it must go on working, too
				require.NoError(t, m.Check())
				require.Equal(t, slices.Collect(want.Keys()), slices.Collect(m.Keys()))
				require.Equal(t, slices.Collect(want.Values()), slices.Collect(m.Values()))
				for _, each := range []*Map[K, V]{m, want} {
					k.scatter(each, round)
					for i := range keptEntries {
						each.Set(k.key(round*2*keptEntries+i), k.value(i))
					}
				}
			}
		})
	}
}

func TestReleasedOpenFilesOpen(t *testing.T) {
	type (
		event struct {
			Tenant int32
			Name   string `index:"collate=en"`
		}
		visit struct {
			At   time.Time
			Tags []string
		}
	)
	keptFile[int64, [8]int32]{
		"words", func(i int) int64 { return int64(i-100) << 20 }, cmp.Compare[int64], func(i int) [8]int32 { return [8]int32{int32(i % 7)} },
	}.test(t)
	keptFile[string, []byte]{
		"bytes", func(i int) string { return fmt.Sprintf("%06d%s", i, strings.Repeat("k", i%500/498*400)) }, strings.Compare,
		func(i int) []byte {
			if i%50 == 0 {
				return [][]byte{nil, {}, make([]byte, 600), make([]byte, 33_000)}[i/50%3+i/50%30/29]
			}
			return bytes.Repeat([]byte{byte(i % 3)}, i%60)
		},
	}.test(t)
	keptFile[event, visit]{
		"structs", func(i int) event { return event{int32(i / 10), string(rune('a' + i%10))} },
		func(a, b event) int { return cmp.Or(cmp.Compare(a.Tenant, b.Tenant), cmp.Compare(a.Name, b.Name)) },
		func(i int) visit { return visit{time.Unix(int64(i%9), 0).UTC(), []string{"tea"}} },
	}.test(t)
}
