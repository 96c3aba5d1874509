package atomicfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writing writes each part by a call of its own.
func writing(parts ...string) func(io.Writer) error {
	return func(w io.Writer) error {
		for _, part := range parts {
			if _, err := w.Write([]byte(part)); err != nil {
				return err
			}
		}
		return nil
	}
}

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func namesBeside(t *testing.T, path string) (names []string) {
	t.Helper()
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "map")
	require.NoError(t, Save(path, writing("old")))
	return path
}

var errInjected = errors.New("injected")

// A faultyDraft records its calls, and fails the one with the number failing.
type faultyDraft struct {
	draft
	calls   []string
	failing int
}

func (d *faultyDraft) call(name string, do func() error) error {
	if d.calls = append(d.calls, name); len(d.calls)-1 == d.failing {
		return errInjected
	}
	return do()
}

func (d *faultyDraft) create(dir string) (draft, error) {
	return d, d.call("create", func() (err error) { d.draft, err = newDraft(dir); return err })
}

func (d *faultyDraft) Write(p []byte) (n int, err error) {
	err = d.call("write", func() error { n, err = d.draft.Write(p); return err })
	return n, err
}

func (d *faultyDraft) Chmod(mode fs.FileMode) error {
	return d.call("chmod", func() error { return d.draft.Chmod(mode) })
}

func (d *faultyDraft) Rename(name string) error {
	return d.call("rename", func() error { return d.draft.Rename(name) })
}

func (d *faultyDraft) Sync() error    { return d.call("sync", d.draft.Sync) }
func (d *faultyDraft) SyncDir() error { return d.call("syncdir", d.draft.SyncDir) }

func (d *faultyDraft) Close() error {
	err := d.draft.Close()
	return d.call("close", func() error { return err })
}

func TestEachCallMayFail(t *testing.T) {
	calls := []string{"create", "write", "write", "chmod", "sync", "rename", "syncdir", "close"}
	const rename = 5
	for failing := range len(calls) + 1 {
		path, d := oldFile(t), &faultyDraft{failing: failing}
		err := save(path, writing("n", "ew"), d.create)
		if failing == len(calls) {
			require.NoError(t, err)
			require.Equal(t, calls, d.calls)
		} else {
			require.ErrorIs(t, err, errInjected, calls[failing])
		}
		want := "old"
		if failing > rename {
			want = "new"
		}
		assert.Equal(t, want, contents(t, path), d.calls)
		assert.Equal(t, []string{"map"}, namesBeside(t, path), d.calls)
	}
}

func TestPanicLeavesTheOldFile(t *testing.T) {
	path := oldFile(t)
	assert.PanicsWithValue(t, "codec", func() { _ = Save(path, func(io.Writer) error { panic("codec") }) })
	assert.Equal(t, "old", contents(t, path))
	assert.Equal(t, []string{"map"}, namesBeside(t, path))
}

func TestPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"relative", strings.Repeat("n", 255)} {
		require.NoError(t, Save(path, writing("new")))
		assert.Equal(t, "new", contents(t, path))
	}
	err := Save("missing/map", writing("new"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "missing/map")

	require.NoError(t, os.Mkdir("dir", 0o700))
	for _, path := range []string{"", "dir", "dir/", "missing/"} {
		assert.ErrorContains(t, Save(path, writing("new")), "not the name of a regular file", path)
	}
}

func TestAbandonedDraftsAreRemovedAndLiveOnesAreNot(t *testing.T) {
	path := oldFile(t)
	for _, number := range []int{0, 1, sweepGap, 2 * sweepGap} {
		require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), draftName(number)), []byte("part"), 0o600))
	}
	require.NoError(t, Save(path, func(w io.Writer) error {
		require.NoError(t, Save(path, writing("inner")))
		assert.Equal(t, []string{draftName(0), "map"}, namesBeside(t, path))
		return writing("outer")(w)
	}))
	assert.Equal(t, "outer", contents(t, path))
	assert.Equal(t, []string{"map"}, namesBeside(t, path))
}

// version returns a file's contents in parts; isWhole recognizes them.
func version(letter byte) []string {
	part := strings.Repeat(string(rune(letter)), partBytes)
	return []string{part, part, part}
}

const partBytes = 10_000

func isWhole(data []byte) bool {
	return len(data) == 3*partBytes && bytes.Count(data, data[:1]) == len(data)
}

func TestSimultaneousSavesEachLeaveAWholeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "map")
	var savers sync.WaitGroup
	for saver := range byte(8) {
		savers.Go(func() {
			for range 20 {
				assert.NoError(t, Save(path, writing(version('a'+saver)...)))
				data, err := os.ReadFile(path)
				assert.NoError(t, err)
				assert.True(t, isWhole(data))
			}
		})
	}
	savers.Wait()
	assert.Equal(t, []string{"map"}, namesBeside(t, path))
}
