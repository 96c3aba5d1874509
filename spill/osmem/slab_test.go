package osmem

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFreedSlabKeepsItsAddresses(t *testing.T) {
	if !canAlloc {
		t.Skip("there are no slabs here")
	}
	slab, err := AllocSlab()
	require.NoError(t, err)
	FreeSlab(slab)
	require.NoError(t, Commit(slab))
	slab[SlabBytes-1] = 1 // fatal, had it been unmapped

	reused, err := AllocSlab()
	require.NoError(t, err)
	require.Same(t, &slab[0], &reused[0])
	other, err := AllocSlab()
	require.NoError(t, err)
	require.NotSame(t, &slab[0], &other[0])
}
