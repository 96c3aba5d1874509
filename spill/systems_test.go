package spill

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/spill/osmem"
	"github.com/fpbtree/fpbtree/spill/spilltest"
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
			if frame[i+page/2] == releasedByte { // a group's last bytes are its checksum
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

func TestFileThatMappingsPin(t *testing.T) {
	failure := errors.New("injected")
	for name, faults := range map[string]spilltest.WindowsFile{
		"healthy": {}, "cannot shrink": {TruncateErr: failure}, "cannot map again": {MapErr: failure},
	} {
		t.Run(name, func(t *testing.T) {
			file := new(spilltest.WindowsFile)
			table := openOn(t, 64, func(f osmem.File) osmem.File {
				file.File = f
				return file
			})
			groups := fill(table, 1200)
			require.NoError(t, table.Err())
			before := file.Size
			file.TruncateErr, file.MapErr = faults.TruncateErr, faults.MapErr
			freeAll(table, groups[300:])
			for _, g := range groups[:100] {
				table.Writable(g)
				table.Trim()
			}
			require.Equal(t, 1, file.Truncations)
			require.Equal(t, file.Size, table.Usage().FileBytes)
			require.Equal(t, faults.TruncateErr == nil, file.Size <= before/4)
			requireIntact(t, table, groups[:300])
			require.False(t, faults.MapErr != nil && table.RoutingIsHot(), "Address cannot serve for cold groups")

			file.TruncateErr, file.MapErr = nil, nil
			requireIntact(t, table, append(fill(table, 600), groups[:300]...))
			require.NoError(t, table.Err())
			table.Clear()
			table.Trim()
			require.Zero(t, file.Size)
		})
	}
}
