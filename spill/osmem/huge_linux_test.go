package osmem

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

func TestAHugePageLeavesNoLastingAdvice(t *testing.T) {
	requireHugePageAdvice(t)
	slab, err := Pages.Reserve(SlabBytes)
	require.NoError(t, err)
	page := slab[-uintptr(unsafe.Pointer(&slab[0]))%HugePageBytes:][:HugePageBytes]
	MakeSlabHuge(page)
	require.Contains(t, flagsAt(t, &page[0]), "nh", "or the kernel would refill released frames")
}

func TestHugePagesCanBeTurnedOff(t *testing.T) {
	t.Setenv("FPBTREE_HUGEPAGES", "")
	require.True(t, allowsHugePages([]byte("always [madvise] never")))
	require.False(t, allowsHugePages([]byte("always madvise [never]")))
	t.Setenv("FPBTREE_HUGEPAGES", "off")
	require.False(t, allowsHugePages([]byte("[always] madvise never")))
}
