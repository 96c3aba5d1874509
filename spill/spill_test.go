package spill

import (
	"maps"
	"math/bits"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/fault"
)

func TestOffsetsPastFourGiB(t *testing.T) {
	if bits.UintSize < 64 || runtime.GOOS != "linux" {
		t.Skip("needs the address space, and a sparse file")
	}
	const groupBytes, skipped = 64 << 10, 5 << 30 / (64 << 10)
	table, err := OpenTable(groupBytes, Budget{MemoryBytes: 1 << 20, Dir: t.TempDir()})
	require.NoError(t, err)
	for e := range extent(skipped) {
		table.pool.file.extents.take(e)
	}
	var groups []Group
	for i := range 40 {
		g := table.Alloc(Data, groupBytes)
		unsafe.Slice(table.Address(g), groupBytes)[groupBytes-SumBytes-1] = byte(i)
		groups = append(groups, g)
		table.Trim()
	}
	require.Greater(t, table.Usage().FileBytes, int64(5<<30))
	require.True(t, table.IsCold(groups[0]))
	for i, g := range groups {
		require.Equal(t, byte(i), unsafe.Slice(table.Read(g), groupBytes)[groupBytes-SumBytes-1])
		require.Equal(t, byte(i), unsafe.Slice(table.Writable(g), groupBytes)[groupBytes-SumBytes-1])
	}
	require.NoError(t, table.Close())
}

func TestWrittenAndRoutingGroupsStayHot(t *testing.T) {
	groupBytes := os.Getpagesize()
	table, err := OpenTable(groupBytes, Budget{MemoryBytes: int64(128 * groupBytes), Dir: t.TempDir()})
	require.NoError(t, err)
	routing, busy := table.Alloc(Routing, groupBytes), table.Alloc(Data, groupBytes)
	for range 1000 {
		table.Alloc(Data, groupBytes)
		table.Writable(busy)
		table.Trim()
	}
	require.False(t, table.IsCold(routing))
	require.Zero(t, table.Usage().Promotions)
	require.Greater(t, table.Usage().ColdGroups, 850)
	require.NoError(t, table.Attempt(table.Check))
	require.NoError(t, table.Close())
}

func TestOtherPanicsPass(t *testing.T) {
	table := NewTable(4096)
	require.PanicsWithValue(t, "other", func() { _ = table.Attempt(func() { panic("other") }) })
	require.ErrorIs(t, table.Attempt(func() { fault.Corrupt("one of its own") }), fault.ErrCorrupt)
}

func TestClonesOnTheHeapNeverSeeEachOthersChanges(t *testing.T) {
	type contents struct {
		first byte
		note  uint32
	}
	type version struct {
		table Table
		model map[Group]contents
	}
	versions := []*version{{NewTable(256), map[Group]contents{}}}
	r := rand.New(rand.NewPCG(1, 2))
	for step := range uint32(6000) {
		v := versions[r.IntN(len(versions))]
		groups, op := slices.Sorted(maps.Keys(v.model)), r.IntN(8)
		if len(groups) == 0 || op < 2 || step < 300 {
			v.model[v.table.Alloc(Class(r.IntN(2)), 32)] = contents{}
			continue
		}
		g := groups[r.IntN(len(groups))]
		switch c := v.model[g]; {
		case op == 2:
			v.table.Free(g)
			delete(v.model, g)
		case op == 3:
			v.table.SetNote(g, step)
			v.model[g] = contents{c.first, step}
		case op == 4:
			v.table.Grow(g, 32<<r.IntN(4))
		case op == 5 && step%10 == 0:
			versions = append(versions, &version{v.table.Clone(), maps.Clone(v.model)})
		default:
			*v.table.Writable(g) = byte(step)
			v.model[g] = contents{byte(step), c.note}
		}
	}
	for _, v := range versions {
		got := map[Group]contents{}
		for g := range v.model {
			got[g] = contents{*v.table.Address(g), v.table.Note(g)}
		}
		require.Equal(t, v.model, got)
		require.Equal(t, len(v.model), v.table.Usage().HotGroups)
	}
}
