package machine

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestAnonymousBytesCountsTouchedMemory(t *testing.T) {
	const size = 32 << 20
	before, err := AnonymousBytes()
	require.NoError(t, err)
	block, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	clear(block)
	after, err := AnonymousBytes()
	require.NoError(t, errors.Join(err, unix.Munmap(block)))
	assert.InEpsilon(t, size, after-before, 0.25)
}

func TestEvictEmptiesThePageCacheOfAnUnlinkedMappedFile(t *testing.T) {
	dir, contents := t.TempDir(), bytes.Repeat([]byte("cold"), 1<<20)
	file, err := os.CreateTemp(dir, "")
	require.NoError(t, err)
	_, err = file.Write(contents)
	require.NoError(t, errors.Join(err, os.Remove(file.Name())))
	mapping, err := unix.Mmap(int(file.Fd()), 0, len(contents), unix.PROT_READ, unix.MAP_SHARED)
	require.NoError(t, err)
	defer func() { assert.NoError(t, errors.Join(unix.Munmap(mapping), file.Close())) }()
	require.True(t, bytes.Equal(contents, mapping))
	share, err := cachedShare(file)
	require.NoError(t, err)
	require.Greater(t, share, 0.9)

	err = Evict(dir)
	if errors.Is(err, errors.ErrUnsupported) {
		t.Skip(err)
	}
	require.NoError(t, err)
	share, err = cachedShare(file)
	require.NoError(t, err)
	assert.LessOrEqual(t, share, mostlyEvicted)
	assert.True(t, bytes.Equal(contents, mapping))
}
