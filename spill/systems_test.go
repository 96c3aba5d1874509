package spill

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

// These tests imitate what other systems' manuals allow.

const releasedByte = 0xDD

// lazyPager keeps the contents of released pages, which a test may then drop,
// and charges for pages between Commit and Release.
type lazyPager struct {
	osmem.Pager
	charged   map[*byte]bool
	calls     int
	commitErr error
}

func usePager(t *testing.T) *lazyPager {
	if !osmem.OffHeap {
		t.Skip("frames are on the Go heap")
	}
	p := &lazyPager{Pager: osmem.Pages, charged: map[*byte]bool{}}
	osmem.Pages = p
	t.Cleanup(func() { osmem.Pages = p.Pager })
	return p
}

func (p *lazyPager) Commit(pages []byte) error {
	p.calls++
	if p.commitErr != nil {
		return p.commitErr
	}
	p.charged[&pages[0]] = true
	return p.Pager.Commit(pages)
}

func (p *lazyPager) Release(pages []byte) {
	p.calls++
	for i := 0; i < len(pages); i += testGroupBytes {
		if p.charged[&pages[i]] {
			delete(p.charged, &pages[i])
			copy(pages[i:], bytes.Repeat([]byte{releasedByte}, testGroupBytes))
		}
	}
}

func TestReusedFramesCannotBeZeroedLater(t *testing.T) {
	pager := usePager(t)
	table, file := openSpied(t, 128)
	page, reused := os.Getpagesize(), 0
	unwritten := bytes.Repeat([]byte{releasedByte}, page)
	file.onWrite = func(frame []byte) bool {
		require.True(t, pager.charged[&frame[0]])
		for i := 0; i < len(frame); i += page {
			if frame[i+page-1] == releasedByte {
				reused++
			}
			if bytes.Equal(frame[i:i+page], unwritten) {
				clear(frame[i : i+page])
			}
		}
		return false
	}
	groups := fill(table, 100)
	freeAll(table, groups[1:])
	require.Len(t, pager.charged, 1+leastSpareFrames)
	requireIntact(t, table, fill(table, 300))
	require.Positive(t, reused)
	require.NoError(t, table.Close())
	require.Empty(t, pager.charged)
}

func TestFailedCommitLosesNothing(t *testing.T) {
	pager := usePager(t)
	table, _ := openSpied(t, 64)
	groups := fill(table, 3)
	pager.commitErr = errors.New("the commit limit is reached")
	err := table.Attempt(func() { fill(table, 1) })
	require.ErrorIs(t, err, fault.ErrFull)
	require.ErrorIs(t, err, pager.commitErr)
	pager.commitErr = nil
	requireIntact(t, table, append(groups, fill(table, 100)...))
}

func TestDrainedQueueKeepsItsFrames(t *testing.T) {
	pager := usePager(t)
	table, _ := openSpied(t, 64)
	fill(table, 2)
	calls := pager.calls
	for range 100 {
		table.Clear()
		table.Trim()
		fill(table, 2)
	}
	require.Equal(t, calls, pager.calls)
}

// windowsFile cannot change size while a part is mapped, and grows when mapped.
type windowsFile struct {
	osmem.File
	size                 int64
	views, truncations   int
	truncateErr, viewErr error
}

func (*windowsFile) PinnedByMappings() bool { return true }

func (f *windowsFile) Truncate(size int64) error {
	f.truncations++
	if f.views > 0 {
		return errors.New("the file has a user-mapped section open")
	}
	if f.truncateErr != nil {
		return f.truncateErr
	}
	f.size = size
	return f.File.Truncate(size)
}

func (f *windowsFile) Map(offset int64, length int) ([]byte, error) {
	if f.viewErr != nil {
		return nil, f.viewErr
	}
	f.size = max(f.size, offset+int64(length))
	if !f.File.PinnedByMappings() {
		if err := f.File.Truncate(f.size); err != nil {
			return nil, err
		}
	}
	view, err := f.File.Map(offset, length)
	if view != nil {
		f.views++
	}
	return view, err
}

func (f *windowsFile) Unmap(view []byte) error {
	f.views--
	return f.File.Unmap(view)
}

func TestFileThatMappingsPin(t *testing.T) {
	failure := errors.New("injected")
	for name, faults := range map[string]windowsFile{
		"healthy": {}, "cannot shrink": {truncateErr: failure}, "cannot map again": {viewErr: failure},
	} {
		t.Run(name, func(t *testing.T) {
			file := new(windowsFile)
			table := openOn(t, 64, func(f osmem.File) osmem.File {
				file.File = f
				return file
			})
			groups := fill(table, 1200)
			require.NoError(t, table.Err())
			before := file.size
			file.truncateErr, file.viewErr = faults.truncateErr, faults.viewErr
			freeAll(table, groups[300:])
			for _, g := range groups[:100] {
				table.Writable(g)
				table.Trim()
			}
			require.Equal(t, 1, file.truncations)
			require.Equal(t, file.size, table.Usage().FileBytes)
			require.Equal(t, faults.truncateErr == nil, file.size <= before/4)
			requireIntact(t, table, groups[:300])
			require.False(t, faults.viewErr != nil && table.RoutingIsHot(), "Address cannot serve for cold groups")

			file.truncateErr, file.viewErr = nil, nil
			requireIntact(t, table, append(fill(table, 600), groups[:300]...))
			require.NoError(t, table.Err())
			table.Clear()
			table.Trim()
			require.Zero(t, file.size)
		})
	}
}
