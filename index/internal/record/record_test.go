package record

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/spill"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

var groupBytes = max(16<<10, os.Getpagesize())

// lossyFile can lose writes: each extent written then holds the stale group instead.
type lossyFile struct {
	osmem.File
	stale []byte
}

func (f *lossyFile) WriteAt(data []byte, offset int64) (int, error) {
	if f.stale != nil {
		data = f.stale
	}
	return f.File.WriteAt(data, offset)
}

func openHeap(t *testing.T) (*Heap, *lossyFile) {
	file := new(lossyFile)
	osmem.Intercept = func(f osmem.File) osmem.File {
		file.File = f
		return file
	}
	defer func() { osmem.Intercept = nil }()
	table, err := spill.OpenTable(groupBytes, spill.Budget{MemoryBytes: int64(48 * groupBytes), Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, table.Close()) })
	h := NewHeap(&table, groupBytes)
	return &h, file
}

// spillAll makes every group cold, by crowding them out for a while.
func spillAll(h *Heap) {
	var crowd []spill.Group
	for range 200 {
		crowd = append(crowd, h.table.Alloc(spill.Data, groupBytes))
		h.table.Trim()
	}
	for _, g := range crowd {
		h.table.Free(g)
	}
}

type modelled struct {
	ref  Ref
	data []byte
}

func put(h *Heap, r *rand.Rand, length int) modelled {
	data := make([]byte, length)
	for i := 0; i < length; i += 7 {
		data[i] = byte(r.Uint32())
	}
	defer h.table.Trim()
	return modelled{h.Put(data, true), data}
}

func requireRecords(t *testing.T, h *Heap, model []modelled) {
	t.Helper()
	pieces := map[spill.Group]int{}
	for _, m := range model {
		require.True(t, bytes.Equal(m.data, h.Append(nil, &m.ref)))
		order, shared := h.Compare(&m.ref, m.data, 0)
		require.Equal(t, [2]int{0, len(m.data)}, [2]int{order, shared})
		h.EachGroup(&m.ref, func(g spill.Group) { pieces[g]++ })
	}
	for g, count := range pieces {
		require.Equal(t, count, h.Holds(g))
	}
	usage := h.table.Usage()
	require.Len(t, pieces, usage.HotGroups+usage.ColdGroups)
	require.Equal(t, len(model), h.Len())
}

func repack(h *Heap, model []modelled) {
	for i := range model {
		if ref := &model[i].ref; h.Sparse(ref) {
			h.Move(ref)
			h.table.Trim()
		}
	}
}

func TestRecordsAgreeWithAModel(t *testing.T) {
	h, _ := openHeap(t)
	r := rand.New(rand.NewPCG(1, 1))
	var model []modelled
	for range 4 {
		for range 1000 {
			lengths := [...]int{1 + r.IntN(400), 300, r.IntN(groupBytes) + 1, (1+r.IntN(2))*h.chainBytes() + r.IntN(3) - 1}
			model = append(model, put(h, r, lengths[r.IntN(len(lengths))]))
		}
		table := h.table.Clone()
		clone, cloneModel := h.CloneInto(&table), slices.Clone(model)
		r.Shuffle(len(model), func(i, j int) { model[i], model[j] = model[j], model[i] })
		for ; len(model) > 300; model = model[1:] {
			h.Free(&model[0].ref)
		}
		require.Positive(t, h.index.freeBytes)
		repack(h, model)
		require.Zero(t, h.index.freeBytes)
		requireRecords(t, h, model)
		requireRecords(t, &clone, cloneModel)
		require.NoError(t, table.Close())
	}
	for _, m := range model {
		h.Free(&m.ref)
	}
	requireRecords(t, h, nil)
	require.Equal(t, cellIndex{}, *h.index)
}

func TestEachLengthGetsTheSmallestCell(t *testing.T) {
	for _, h := range []Heap{{groupBytes: 4096}, {groupBytes: 28 << 10}} {
		for length := 1; length < h.chainBytes(); length++ {
			class := h.classFor(length)
			if h.cellBytes(class) < length+spill.SumBytes || class > 0 && h.cellBytes(class-1) >= length+spill.SumBytes {
				require.Failf(t, "wrong class", "%d bytes in groups of %d", length, h.groupBytes)
			}
		}
	}
}

func TestOverwritesFillNewGroups(t *testing.T) {
	h, _ := openHeap(t)
	r := rand.New(rand.NewPCG(2, 2))
	model := make([]modelled, 2000)
	for i := range model {
		model[i] = put(h, r, groupBytes/5)
	}
	for range 4000 {
		m := &model[r.IntN(len(model))]
		h.Free(&m.ref)
		*m = put(h, r, groupBytes/5)
	}
	require.Less(t, h.table.Usage().Promotions, uint64(100), "only a group that spills while it is being filled")
	require.True(t, h.Wasteful(0))
	requireRecords(t, h, model)
}

func TestLostWriteIsNeverAnOldValue(t *testing.T) {
	for _, length := range []int{300, groupBytes - spill.SumBytes, 3*groupBytes + 300} {
		h, file := openHeap(t)
		old := h.Put(bytes.Repeat([]byte("o"), length), true)
		spillAll(h)
		file.stale = bytes.Clone(mem.Slice[byte](h.table.Read(0), groupBytes))
		h.Free(&old)
		ref := h.Put(bytes.Repeat([]byte("n"), length), true)
		spillAll(h)
		for _, read := range []func(){
			func() { h.Append(nil, &ref) }, func() { h.Compare(&ref, []byte("n"), 0) },
		} {
			require.ErrorIs(t, h.table.Attempt(read), fault.ErrCorrupt, length)
		}
		require.Equal(t, byte('o'), *h.table.Read(0), "the old record lies just where the new one should")
	}
}

func TestReadAndMoveLookOnlyAtTheirRecord(t *testing.T) {
	h, file := openHeap(t)
	r := rand.New(rand.NewPCG(3, 3))
	var model []modelled
	for range 5 {
		model = append(model, put(h, r, groupBytes/5))
	}
	h.Free(&model[3].ref)
	spillAll(h)
	start := make([]byte, 100)
	for offset := int64(0); offset < h.table.Usage().FileBytes; offset += int64(groupBytes) {
		_, err := file.ReadAt(start, offset)
		require.NoError(t, err)
		if bytes.HasPrefix(model[0].data, start) {
			_, err = file.WriteAt([]byte{0xEE}, offset+1)
			require.NoError(t, err)
		}
	}
	altered, neighbour := &model[0].ref, &model[1].ref
	require.ErrorIs(t, h.table.Attempt(func() { h.Append(nil, altered) }), fault.ErrCorrupt)
	require.ErrorIs(t, h.table.Attempt(func() { h.Move(altered) }), fault.ErrCorrupt)
	require.True(t, h.Sparse(neighbour))
	require.Positive(t, h.Move(neighbour))
	require.Equal(t, model[1].data, h.Append(nil, neighbour))
}
