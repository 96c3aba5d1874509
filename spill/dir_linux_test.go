package spill

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

// dirOfFile opens a table, and returns the directory that its file is in.
func dirOfFile(t *testing.T, dir string) (string, error) {
	table, err := OpenTable(testGroupBytes, Budget{MemoryBytes: mib, Dir: dir})
	if err != nil {
		return "", err
	}
	name := table.pool.file.system.(interface{ Name() string }).Name()
	require.NoError(t, table.Close())
	if filepath.Ext(name) == ".spill" { // a file that never had a name goes by its directory's
		name = filepath.Dir(name)
	}
	return name, nil
}

func TestDefaultDirIsNeverInMemory(t *testing.T) {
	disk, otherDisk := t.TempDir(), t.TempDir()
	memory, err := os.MkdirTemp("/dev/shm", "fpbtree-") //nolint:usetesting // t.TempDir cannot choose its file system
	if err != nil {
		t.Skip("needs a tmpfs:", err)
	}
	defer func() { require.NoError(t, os.RemoveAll(memory)) }()
	if osmem.InMemory(disk) {
		t.Skip("needs TMPDIR on a disk")
	}
	defer func(dir string) { lastingTempDir = dir }(lastingTempDir)
	missing := filepath.Join(disk, "missing")

	for name, c := range map[string]struct{ given, temp, lasting, want string }{
		"on a disk":             {"", disk, otherDisk, disk},
		"in memory":             {"", memory, otherDisk, otherDisk},
		"to be made, in memory": {"", filepath.Join(memory, "new"), otherDisk, otherDisk},
		"chosen by the user":    {memory, disk, otherDisk, memory},
		"both in memory":        {"", memory, memory, ""},
		"no other":              {"", memory, missing, ""},
	} {
		t.Setenv("TMPDIR", c.temp)
		lastingTempDir = c.lasting
		got, err := dirOfFile(t, c.given)
		require.Equal(t, c.want, got, name)
		if c.want == "" {
			require.ErrorContains(t, err, "SpillDir must be set", name)
		}
	}
	_, err = os.Stat(missing)
	require.ErrorIs(t, err, fs.ErrNotExist, "a system directory is never made")
}
