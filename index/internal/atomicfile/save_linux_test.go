package atomicfile

import (
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	require.NoError(t, err)
	return info.Mode()
}

func TestModes(t *testing.T) {
	path := oldFile(t)
	assert.EqualValues(t, 0o600, modeOf(t, path))
	for _, mode := range []fs.FileMode{0o666, 0o640, 0o400} {
		require.NoError(t, os.Chmod(path, mode))
		require.NoError(t, Save(path, writing("new")))
		assert.Equal(t, mode, modeOf(t, path))
	}
}

func TestLinksAreFollowed(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("a/b", 0o700))
	absolute, err := filepath.Abs("short/link")
	require.NoError(t, err)
	for link, target := range map[string]string{"short": "a/b", "a/b/link": "../map", "first": absolute, "loop": "loop"} {
		require.NoError(t, os.Symlink(target, link))
	}
	for _, text := range []string{"made", "replaced"} {
		require.NoError(t, Save("first", writing(text)))
		assert.Equal(t, text, contents(t, "a/map"))
		assert.Equal(t, fs.ModeSymlink, modeOf(t, "first").Type())
	}
	assert.ErrorContains(t, Save("loop", writing("new")), "too many levels")
}

func TestOtherKindsOfFileAreLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Symlink("elsewhere", draftName(0)))
	require.NoError(t, syscall.Mkfifo(draftName(1), 0o600))
	require.NoError(t, Save("map", writing("new")))
	assert.Equal(t, []string{draftName(0), draftName(1), "map"}, namesBeside(t, "map"))
	assert.ErrorContains(t, Save(draftName(1), writing("new")), "not the name of a regular file")
}

// childPathVariable tells a test that it is the child, and where to save.
const childPathVariable = "ATOMICFILE_TEST_PATH"

func child(t *testing.T, path string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$", "-test.timeout=1m")
	cmd.Env = append(os.Environ(), childPathVariable+"="+path)
	return cmd
}

func TestFullDiskLeavesTheOldFile(t *testing.T) {
	if path := os.Getenv(childPathVariable); path != "" {
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: partBytes + 1, Max: partBytes + 1}))
		require.ErrorIs(t, Save(path, writing(version('a')...)), syscall.EFBIG)
		return
	}
	path := oldFile(t)
	output, err := child(t, path).CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "old", contents(t, path))
	assert.Equal(t, []string{"map"}, namesBeside(t, path))
}

func TestKilledSaverLeavesAWholeFile(t *testing.T) {
	if path := os.Getenv(childPathVariable); path != "" {
		for round := 0; ; round++ {
			require.NoError(t, Save(path, func(w io.Writer) error {
				_, _ = os.Stdout.WriteString(".")
				return writing(version('a' + byte(round%26))...)(w)
			}))
		}
	}
	path, random := filepath.Join(t.TempDir(), "map"), rand.New(rand.NewPCG(1, 2))
	require.NoError(t, Save(path, writing(version('z')...)))
	for range 30 {
		saver := child(t, path)
		progress, err := saver.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, saver.Start())
		_, err = io.ReadFull(progress, make([]byte, 1+random.IntN(3)))
		require.NoError(t, err)
		time.Sleep(time.Duration(random.IntN(1000)) * time.Microsecond)
		require.NoError(t, saver.Process.Kill())
		require.ErrorContains(t, saver.Wait(), "killed")

		require.True(t, isWhole([]byte(contents(t, path))))
		require.LessOrEqual(t, len(namesBeside(t, path)), 2)
	}
	require.NoError(t, Save(path, writing("last")))
	assert.Equal(t, []string{"map"}, namesBeside(t, path))
}
