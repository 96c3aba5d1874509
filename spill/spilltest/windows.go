// Package spilltest lets tests on any system meet the rules that Windows has for a mapped file.
package spilltest

import (
	"errors"
	"runtime"
	"testing"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

// WindowsFile cannot change size while a part is mapped, and grows when mapped.
type WindowsFile struct {
	osmem.File
	Size        int64
	Truncations int
	// TruncateErr and MapErr, if set, fail those calls.
	TruncateErr, MapErr error

	views int
}

// PinnedByMappings implements osmem.File.
func (*WindowsFile) PinnedByMappings() bool { return true }

// Truncate implements osmem.File.
func (f *WindowsFile) Truncate(size int64) error {
	f.Truncations++
	if f.views > 0 {
		return errors.New("the file has a user-mapped section open")
	}
	if f.TruncateErr != nil {
		return f.TruncateErr
	}
	f.Size = size
	return f.File.Truncate(size)
}

// Map implements osmem.File.
func (f *WindowsFile) Map(offset int64, length int) ([]byte, error) {
	if f.MapErr != nil {
		return nil, f.MapErr
	}
	f.Size = max(f.Size, offset+int64(length))
	if !f.File.PinnedByMappings() {
		if err := f.File.Truncate(f.Size); err != nil {
			return nil, err
		}
	}
	view, err := f.File.Map(offset, length)
	if view != nil {
		f.views++
	}
	return view, err
}

// Unmap implements osmem.File.
func (f *WindowsFile) Unmap(view []byte) error {
	f.views--
	return f.File.Unmap(view)
}

// EachSystem runs a test with this system's spill files, and then with WindowsFiles.
// pinned says that the files grow and shrink by whole segments, as on Windows.
func EachSystem(t *testing.T, test func(t *testing.T, pinned bool)) {
	t.Run("native", func(t *testing.T) { test(t, runtime.GOOS == "windows") })
	t.Run("as on Windows", func(t *testing.T) {
		defer Wrap(func(f osmem.File) osmem.File { return &WindowsFile{File: f} })()
		test(t, true)
	})
}

// Wrap puts a wrapper around each new spill file, outside any others, until undo is called.
func Wrap(wrapper func(osmem.File) osmem.File) (undo func()) {
	inner := osmem.Intercept
	osmem.Intercept = func(f osmem.File) osmem.File {
		if inner != nil {
			f = inner(f)
		}
		return wrapper(f)
	}
	return func() { osmem.Intercept = inner }
}
