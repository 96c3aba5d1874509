package record

import (
	"math/rand/v2"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/fpbtree/fpbtree/spill"
)

// leavePageCache drops a heap's file from the page cache, where that can be done.
func leavePageCache(t *testing.T, h *Heap, file *lossyFile, groups []spill.Group) {
	fd := int(file.File.(interface{ Fd() uintptr }).Fd())
	require.NoError(t, unix.Fsync(fd))
	for _, g := range groups {
		require.NoError(t, unix.Madvise(unsafe.Slice(h.table.Address(g), groupBytes), unix.MADV_DONTNEED))
	}
	require.NoError(t, unix.Fadvise(fd, 0, 0, unix.FADV_DONTNEED))
	if countOnDisk(h, groups) < len(groups) {
		t.Skip("the file stays in memory, as on tmpfs")
	}
}

func countOnDisk(h *Heap, groups []spill.Group) (count int) {
	for _, g := range groups {
		if h.table.NeedsDisk(g) {
			count++
		}
	}
	return count
}

func TestRecordsAreReadAhead(t *testing.T) {
	h, file := openHeap(t)
	r := rand.New(rand.NewPCG(4, 4))
	var (
		model  = []modelled{put(h, r, 100*groupBytes)}
		groups []spill.Group
	)
	for range 500 {
		model = append(model, put(h, r, 1000))
	}
	spillAll(h)
	for _, m := range model {
		h.EachGroup(&m.ref, func(g spill.Group) { groups = append(groups, g) })
	}
	var cached ReadAhead
	h.Advise(&cached, &model[0].ref)
	require.False(t, cached.needsDisk)

	leavePageCache(t, h, file, groups)
	h.locateWhole(&model[0].ref)
	var scan ReadAhead
	for _, m := range model[1:] {
		require.Equal(t, 1000, h.Advise(&scan, &m.ref))
	}
	require.Eventually(t, func() bool { return countOnDisk(h, groups) == 0 }, time.Minute, time.Millisecond)
}
