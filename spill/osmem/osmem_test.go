//go:build unix

package osmem

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// A file with no name cannot outlive its process, however that ends.
func TestScratchIsPrivateAndNameless(t *testing.T) {
	for _, create := range []func(string) (*os.File, error){createScratch, createUnlinked} {
		dir := t.TempDir()
		f, err := create(dir)
		require.NoError(t, err)
		info, err := f.Stat()
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		names, err := os.ReadDir(dir)
		require.NoError(t, err)
		require.Empty(t, names)
		require.NoError(t, f.Close())
	}
}
