package main

import (
	"os"
	"path/filepath"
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

func TestKeysOrdersColumnsByTypeAndQuotesText(t *testing.T) {
	got := fpbench(t, "ref;town\n17;Deal\n5;Deal\n5;Rye\x1b[0m\n", "keys -keys - -columns town,ref")
	assert.Equal(t, outcome{stdout: `count: 3
distinct: 3
type: (string, uint64)
min: ("Deal", 5)
max: ("Rye\x1b[0m", 5)
`}, got)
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
		{"cache -workloads hit -capacity 5", exitUsage, "for the replay"},
	} {
		got := fpbench(t, "1\n2\n3x\n4\n", c.line)
		assert.Equal(t, c.status, got.status, c.line)
		assert.Contains(t, got.stderr, c.want)
		assert.Empty(t, got.stdout)
	}
}
