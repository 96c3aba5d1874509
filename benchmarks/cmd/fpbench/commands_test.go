package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeysSummarisesAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ids.txt")
	require.NoError(t, os.WriteFile(path, []byte("id\r\n10\r\n-3\r\n9\r\n10\r\n"), 0o600))
	for _, line := range []string{"keys -keys", "keys"} {
		got := fpbench(t, "", line, path)
		assert.Zero(t, got.status)
		assert.Equal(t, "count: 4\ndistinct: 3\ntype: int64\nmin: -3\nmax: 10\n", got.stdout)
		assert.Contains(t, got.stderr, `note: line 1, "id", is skipped`)
	}
}

func TestCommandsNameWhatIsWrong(t *testing.T) {
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"keys", exitUsage, "name a file"},
		{"keys a b", exitUsage, "give one file"},
		{"keys -keys -", exitFailed, `standard input: line 3: "3x" is not a number`},
		{"keys no-such-file", exitFailed, "no-such-file"},
		{"paper -parts fractal,other", exitUsage, `-parts has no "other"`},
		{"paper -scale 0", exitUsage, "above 0"},
		{"paper -scale NaN", exitUsage, "above 0"},
		{"tune -generate string -keys -", exitUsage, "give one"},
		{"tune -columns 2", exitUsage, "name one with -keys"},
		{"tune -n 9 -type string -keys -", exitUsage, "only 4 distinct keys"},
		{"cache -window 50 -keys -", exitUsage, "choose one"},
		{"cache -workloads hit -capacity 5", exitUsage, "for the replay"},
	} {
		got := fpbench(t, "1\n2\n3x\n4\n", c.line)
		assert.Equal(t, c.status, got.status, c.line)
		assert.Contains(t, got.stderr, c.want)
		assert.Empty(t, got.stdout)
	}
}

func TestTableSaysHowThePeerWrites(t *testing.T) {
	const quick = "table -sizes 5 -rounds 1 -entries uuid -patterns ascending,streams,window"
	assert.Contains(t, fpbench(t, "", quick).stdout, "with plain Set")
	assert.Contains(t, fpbench(t, "", quick+" -hints").stdout, "with Load and path hints")
}

func TestCacheReplaysAFile(t *testing.T) {
	for _, trace := range []string{"1\n2\n1\n1\n", "/a\n/b\n/a\n/a\n", "-1\n2\n-1\n-1\n"} {
		got := fpbench(t, trace, "cache -keys - -capacity 2 -rounds 1 -format bench")
		assert.Contains(t, got.stdout, "BenchmarkHit-ratio/settled/impl=cache 1 50 %hits", got.stderr)
	}
}

func TestCacheRunsEveryWorkload(t *testing.T) {
	got := fpbench(t, "", "cache -workloads all -scale 0.0002 -rounds 1")
	assert.Zero(t, got.status, got.stderr)
	for _, row := range []string{
		"hit-ratio/settled", "hit/key=string", "ristretto-scan", "hit/key=string+ttl", "otter",
		"set/new", "set/overwrite", "set/evicting", "set/one-key", "load/miss", "B/entry",
	} {
		assert.Contains(t, got.stdout, row)
	}
}

func TestTunePrintsATuningForEachKeyType(t *testing.T) {
	got := fpbench(t, "", "tune -n 200 -rounds 1")
	assert.Zero(t, got.status, got.stderr)
	assert.Equal(t, 3, strings.Count(got.stdout, "Tuning: index.Tuning{NodeLines: "))
	assert.Contains(t, fpbench(t, "1\n2\n2\n", "tune -rounds 1 -keys -").stdout, "2 uint64 keys")
}
