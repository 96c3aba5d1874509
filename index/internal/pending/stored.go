package pending

import (
	"encoding/binary"

	"github.com/fpbtree/fpbtree/internal/wire"
)

// AppendRoots appends what a checkpoint needs beyond the table. Pending writes stay pending.
func (e *Entries) AppendRoots(dst []byte) []byte {
	dst = e.Tree.AppendRoot(e.Tree.AppendRecords(dst))
	for kind := range changeKinds {
		dst = e.buffer.trees[kind].AppendRoot(dst)
	}
	dst = binary.LittleEndian.AppendUint64(dst, uint64(e.buffer.bytes))
	return binary.LittleEndian.AppendUint64(dst, uint64(e.buffer.staleBytes))
}

// ReadRoots reads what AppendRoots wrote, into empty entries whose table has been restored.
func (e *Entries) ReadRoots(r *wire.Reader) {
	e.Tree.ReadRecords(r)
	e.Tree.ReadRoot(r)
	for kind := range changeKinds {
		e.buffer.trees[kind].ReadRoot(r)
	}
	e.buffer.bytes, e.buffer.staleBytes = int64(r.Uint64()), int64(r.Uint64())
	r.Expect(e.buffer.staleEntries() <= e.Tree.Len(), "more pending writes than entries")
}
