package atomicfile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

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

// failSync makes the sync of that number fail: 0 is the draft's, and 1 the rename's.
func failSync(t *testing.T, number int, err error) {
	t.Cleanup(func() { syncFile = (*os.File).Sync })
	calls := 0
	syncFile = func(file *os.File) error {
		calls++
		if calls == number+1 {
			return err
		}
		return file.Sync()
	}
}

func TestEachStepMayFail(t *testing.T) {
	path := oldFile(t)
	check := func(want string, write func(io.Writer) error) {
		t.Helper()
		require.ErrorIs(t, Save(path, write), errInjected)
		assert.Equal(t, want, contents(t, path))
		assert.Equal(t, []string{"map"}, namesBeside(t, path))
	}
	check("old", func(w io.Writer) error { return errors.Join(writing("n")(w), errInjected) })
	failSync(t, 0, errInjected)
	check("old", writing("new"))
	failSync(t, 1, errInjected)
	check("new", writing("new"))

	require.Error(t, Save(path, func(io.Writer) error { // nothing can be renamed over a directory
		return errors.Join(os.Remove(path), os.Mkdir(path, 0o700))
	}))
	assert.Equal(t, []string{"map"}, namesBeside(t, path))
}

func TestDirectoryThatCannotBeSynced(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no directory is synced")
	}
	path := oldFile(t)
	for _, refusal := range []error{syscall.EINVAL, errors.ErrUnsupported} {
		failSync(t, 1, refusal)
		require.NoError(t, Save(path, writing("new")))
		failSync(t, 0, refusal)
		require.ErrorIs(t, Save(path, writing("newer")), refusal)
		assert.Equal(t, "new", contents(t, path))
	}
}

// paused starts a save, which stops in the middle until finish is called.
func paused(path, text string) (finish func() error) {
	started, resumed, result := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		result <- Save(path, func(w io.Writer) error {
			close(started)
			<-resumed
			return writing(text)(w)
		})
	}()
	<-started
	return func() error {
		close(resumed)
		return <-result
	}
}

func TestRemovedDraftFailsOnlyItsOwnSave(t *testing.T) {
	a := oldFile(t)
	b := a + "b"
	finishA := paused(a, "for a")
	require.NoError(t, os.Remove(filepath.Join(filepath.Dir(a), draftName(0))))
	finishB := paused(b, "for b")
	assert.ErrorIs(t, finishA(), errRemoved)
	assert.NoError(t, finishB())
	assert.Equal(t, "old", contents(t, a))
	assert.Equal(t, "for b", contents(t, b))
}

func queued() int {
	turns.Lock()
	defer turns.Unlock()
	return len(turns.queue)
}

func TestSavesToOneFileTakeTurns(t *testing.T) {
	path := oldFile(t)
	t.Chdir(filepath.Dir(path))
	require.NoError(t, os.Mkdir("dir", 0o700))
	spellings := []string{path, "map", "./dir/../map"}
	if os.Symlink("map", "link") == nil && os.Symlink(".", "here") == nil {
		spellings = append(spellings, "link", "here/map")
	}
	finish := paused(path, "slow")
	var savers sync.WaitGroup
	previous := "slow"
	for i, spelling := range spellings {
		want := previous
		savers.Go(func() {
			assert.NoError(t, Save(spelling, func(w io.Writer) error {
				found, err := os.ReadFile(path)
				assert.Equal(t, want, string(found))
				return errors.Join(err, writing(spelling)(w))
			}))
		})
		require.Eventually(t, func() bool { return queued() == i+2 }, time.Minute, time.Millisecond, spelling)
		previous = spelling
	}
	require.NoError(t, Save("dir/map", writing("another file does not wait")))
	require.NoError(t, finish())
	savers.Wait()
	assert.Equal(t, previous, contents(t, path))
	assert.Zero(t, queued())
}

func TestReaderDoesNotBlockASave(t *testing.T) {
	path := oldFile(t)
	reader, err := Open(path)
	require.NoError(t, err)
	require.NoError(t, Save(path, writing("new")))
	read, err := io.ReadAll(reader)
	require.NoError(t, errors.Join(err, reader.Close()))
	assert.Equal(t, "old", string(read))
	assert.Equal(t, "new", contents(t, path))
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
		require.NoError(t, Save(path+"2", writing("inner")))
		assert.Equal(t, []string{draftName(0), "map", "map2"}, namesBeside(t, path))
		return writing("outer")(w)
	}))
	assert.Equal(t, "outer", contents(t, path))
	assert.Equal(t, []string{"map", "map2"}, namesBeside(t, path))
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
	dir := t.TempDir()
	var savers sync.WaitGroup
	for saver := range byte(8) {
		path := filepath.Join(dir, string('a'+rune(saver%3)))
		savers.Go(func() {
			for range 20 {
				assert.NoError(t, Save(path, writing(version('a'+saver)...)))
				file, err := Open(path)
				assert.NoError(t, err)
				data, err := io.ReadAll(file)
				assert.NoError(t, errors.Join(err, file.Close()))
				assert.True(t, isWhole(data))
			}
		})
	}
	savers.Wait()
	assert.Equal(t, []string{"a", "b", "c"}, namesBeside(t, filepath.Join(dir, "a")))
}
