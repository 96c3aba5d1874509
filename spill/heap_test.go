package spill

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// notingAllocator notes the sizes that it is asked for.
type notingAllocator struct{ sizes []int }

func (a *notingAllocator) Copy(_ Class, from *byte, length, size int) *byte {
	a.sizes = append(a.sizes, size)
	to := make([]byte, size)
	copy(to, unsafe.Slice(from, length))
	return &to[0]
}

func TestAllocatorIsAskedForExactSizes(t *testing.T) {
	table, allocator := NewTable(4096), new(notingAllocator)
	table.SetAllocator(allocator)
	g := table.Alloc(Data, 2600)
	*table.Address(g) = 7
	table.Grow(g, 2000)
	table.Grow(g, 2700)
	clone := table.Clone()
	require.Equal(t, byte(7), *clone.Writable(g))
	table.Alloc(Routing, 5000)
	require.Equal(t, []int{2600, 2700, 2700, 5000}, allocator.sizes)
}

// tinyGroups returns a table of groups so small that its own memory is what counts.
func tinyGroups(leaves int) (table Table, data, routing []Group) {
	const leavesPerParent = 50
	table = NewTable(8)
	for i := range leaves {
		data = append(data, table.Alloc(Data, 8))
		if i%leavesPerParent == 0 {
			routing = append(routing, table.Alloc(Routing, 8))
		}
	}
	return table, data, routing
}

func TestRoutingGroupsHaveChunksOfTheirOwn(t *testing.T) {
	table, data, routing := tinyGroups(3000)
	for _, g := range routing {
		require.Equal(t, routing[0]/chunkGroups, g/chunkGroups)
	}
	for _, g := range data {
		require.NotEqual(t, routing[0]/chunkGroups, g/chunkGroups)
	}

	chunks := len(table.directory)
	for _, g := range data {
		table.Free(g)
	}
	for range data {
		table.Alloc(Routing, 8)
	}
	require.Len(t, table.directory, chunks, "an empty chunk serves either kind")
}

func TestCloneAndOneWriteCopyLittleOfTheTable(t *testing.T) {
	for leaves, most := range map[int]uint64{20: 1100, 2500: 3400, 25_000: 7000} {
		table, data, routing := tinyGroups(leaves)
		const rounds = 200
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for i := range rounds {
			table.Clone()
			table.Writable(routing[0])
			table.Writable(routing[i*len(routing)/rounds])
			table.Writable(data[i*len(data)/rounds])
		}
		runtime.ReadMemStats(&after)
		require.LessOrEqual(t, (after.TotalAlloc-before.TotalAlloc)/rounds, most, "%d leaves", leaves)
	}
}
