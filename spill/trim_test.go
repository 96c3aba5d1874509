package spill

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestDrainingMovesLittleAtATime(t *testing.T) {
	table, file := openSpied(t, 64)
	queue := fill(table, 64*mib/testGroupBytes)
	for ; len(queue) > 0; queue = queue[1:] {
		before := file.writes
		freeAll(table, queue[:1])
		require.LessOrEqual(t, (file.writes-before-1)*testGroupBytes, compactStepBytes)
		require.LessOrEqual(t, table.Usage().FileBytes, int64(2*len(queue)*testGroupBytes+2*mib))
		if len(queue)%500 == 0 {
			requireIntact(t, table, queue[1:])
		}
	}
	require.Zero(t, table.Usage().FileBytes)
}

func TestFileComesDownInStepsAfterLargeDeletes(t *testing.T) {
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
		require.LessOrEqual(t, size-table.Usage().FileBytes, int64(releaseStepBytes))
	}
	require.Less(t, table.Usage().FileBytes, int64(30*mib))
	requireIntact(t, table, groups)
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
	table, file := openSpied(t, 64)
	file.writeErr = io.ErrShortWrite
	groups := fill(table, 200)
	require.ErrorIs(t, table.Err(), io.ErrShortWrite)
	require.Equal(t, 1, file.resizes)
	require.Equal(t, 1, file.mappings)

	freeAll(table, groups)
	require.NoError(t, table.Err())
	require.Zero(t, table.Usage().FileBytes)
}
