package spill

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/spill/spilltest"
)

// fileToHold returns the size of a file that must be able to hold that many bytes.
func fileToHold(bytes int, pinned bool) int64 {
	if !pinned {
		return int64(bytes)
	}
	segments := firstSegmentExtents * testGroupBytes
	for segments < bytes {
		segments *= 2
	}
	return int64(segments)
}

func TestDrainingMovesLittleAtATime(t *testing.T) {
	spilltest.EachSystem(t, func(t *testing.T, pinned bool) {
		table, file := openSpied(t, 64)
		queue := fill(table, 64*mib/testGroupBytes)
		for ; len(queue) > 0; queue = queue[1:] {
			before := file.writes
			freeAll(table, queue[:1])
			require.LessOrEqual(t, (file.writes-before-1)*testGroupBytes, compactStepBytes)
			require.LessOrEqual(t, table.Usage().FileBytes, fileToHold(2*len(queue)*testGroupBytes+2*mib, pinned))
			if len(queue)%500 == 0 {
				requireIntact(t, table, queue[1:])
			}
		}
		require.Zero(t, table.Usage().FileBytes)
	})
}

func TestFileComesDownInStepsAfterLargeDeletes(t *testing.T) {
	spilltest.EachSystem(t, func(t *testing.T, pinned bool) {
		table, file := openSpied(t, 64)
		perMiB := mib / testGroupBytes
		groups, written := fill(table, 100*perMiB), file.writes
		for range 8 {
			freeAll(table, groups[:10*perMiB])
			groups = groups[10*perMiB:]
		}
		require.LessOrEqual(t, (file.writes-written)*testGroupBytes, compactBurstBytes+8*compactStepBytes)

		for trims := 0; table.pool.needsTrim; trims++ {
			require.Less(t, trims, 1000)
			writes, size := file.writes, table.Usage().FileBytes
			table.Trim()
			require.LessOrEqual(t, (file.writes-writes)*testGroupBytes, compactStepBytes)
			if !pinned { // or else it is cut by whole segments
				require.LessOrEqual(t, size-table.Usage().FileBytes, int64(releaseStepBytes))
			}
		}
		require.LessOrEqual(t, table.Usage().FileBytes, fileToHold(30*mib, pinned))
		requireIntact(t, table, groups)
	})
}

func TestFramesGoBackInSteps(t *testing.T) {
	table, _ := openSpied(t, 80*mib/testGroupBytes)
	groups := fill(table, 48*mib/testGroupBytes)
	before := table.Usage().MemoryBytes
	freeAll(table, groups[1:])
	require.InDelta(t, releaseStepBytes, before-table.Usage().MemoryBytes, mib)
	table.Trim()
	require.Less(t, table.Usage().MemoryBytes, int64(mib))
	requireIntact(t, table, groups[:1])
}

func TestRetriedWritesDoNotResizeOrMapTheFileAgain(t *testing.T) {
	spilltest.EachSystem(t, func(t *testing.T, pinned bool) {
		table, file := openSpied(t, 64)
		file.writeErr = io.ErrShortWrite
		groups := fill(table, 200)
		require.ErrorIs(t, table.Err(), io.ErrShortWrite)
		require.Equal(t, map[bool]int{false: 1, true: 0}[pinned], file.resizes, "a pinned file grows as it is mapped")
		require.Equal(t, 1, file.mappings)

		freeAll(table, groups)
		require.NoError(t, table.Err())
		require.Zero(t, table.Usage().FileBytes)
	})
}

func TestFailedCompactionLosesNothingAndIsNotRetriedAtEachWrite(t *testing.T) {
	for name, fail := range map[string]func(*spyFile){
		"read":  func(f *spyFile) { f.readErr = io.ErrUnexpectedEOF },
		"write": func(f *spyFile) { f.writeErr = io.ErrShortWrite },
	} {
		t.Run(name, func(t *testing.T) {
			table, file := openSpied(t, 64)
			groups := fill(table, 1200)
			moves := 0
			file.onWrite = func([]byte) bool {
				moves++
				if moves == 10 {
					fail(file)
				}
				return false
			}
			before := table.Usage().FileBytes
			freeAll(table, groups[:600])
			groups = groups[600:]
			require.Equal(t, 10, moves)
			require.NoError(t, table.Err(), "the budget is kept")

			calls := file.reads + file.writes
			for ; len(groups) > 500; groups = groups[1:] {
				freeAll(table, groups[:1])
			}
			require.Equal(t, calls, file.reads+file.writes)
			file.readErr, file.writeErr = nil, nil
			requireIntact(t, table, groups)

			freeAll(table, groups[:300])                            // what is left has halved, so it tries again
			for range 2 * 200 * testGroupBytes / compactStepBytes { // large groups take more than one burst to move
				table.Trim()
			}
			require.LessOrEqual(t, table.Usage().FileBytes, before/4)
			requireIntact(t, table, groups[300:])
		})
	}
}
