package mapfile

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/wal"
	"github.com/fpbtree/fpbtree/spill"
)

// checkpoint is one that is under way. It goes through four stages, and whoever
// has the lock may take it through the rest, even while the keeper is at one.
//
//	begin      takes it, and marks its place in the log
//	WriteSome  writes its frames
//	publish    syncs, and writes the roots; this needs no lock
//	end        frees what only the one before needed
type checkpoint struct {
	*spill.Checkpoint
	mark   wal.Mark
	ticket wal.Ticket
	// covers is the part of the backlog that it makes needless.
	covers    backlog
	fileBytes int64
	// hurried means that the lock's holder is waiting for it.
	hurried   atomic.Bool
	published sync.Once
	err       error
}

// Checkpoint makes the map durable as it is, with any changes that the log lacks. If it
// fails, either the file is as it was or the map takes no more writes.
func (f *File) Checkpoint() error {
	if f.running != nil {
		_ = f.finish(f.running) // the next one has all that this had
	}
	if err := f.begin(); err != nil {
		return err
	}
	return f.finish(f.running)
}

func (f *File) begin() error {
	if err := f.log.Err(); err != nil {
		return err
	}
	table, err := f.m.BeginCheckpoint()
	if err != nil {
		return f.keeper.note(err)
	}
	c := &checkpoint{Checkpoint: table, covers: f.backlog, fileBytes: f.m.Table().Usage().FileBytes}
	c.covers.promotions = f.m.Table().Promotions()
	c.mark, c.ticket, err = f.log.Mark(f.expectedLogBytes())
	if err != nil {
		table.Abort()
		return f.keeper.note(err)
	}
	f.running = c
	return nil
}

func (f *File) finish(c *checkpoint) error {
	c.hurried.Store(true)
	for c.WriteSome() { // each call is a step
	}
	if c.Err() == nil {
		f.publish(c)
	}
	return f.end(c)
}

func (f *File) publish(c *checkpoint) {
	c.published.Do(func() {
		if err := f.syncData(c); err != nil {
			c.err = fmt.Errorf("syncing the file: %w", err)
		} else if c.err = f.log.Sync(c.ticket); c.err == nil {
			c.err = f.publishRoot(root{image: c.Image, session: f.root.session, mark: c.mark})
		}
		if c.err != nil {
			f.log.Fail(c.err)
		}
	})
}

// syncData sends the file to the disk a piece at a time. Syncs of the log, and reads
// that miss the page cache, would otherwise queue behind all of it.
func (f *File) syncData(c *checkpoint) error {
	const pieceBytes = 2 << 20
	for offset := int64(0); offset < c.fileBytes && !c.hurried.Load(); offset += pieceBytes {
		if err := f.data.WriteBack(offset, pieceBytes); err != nil {
			return err
		}
	}
	return f.data.Sync()
}

func (f *File) end(c *checkpoint) error {
	f.running = nil
	switch {
	case c.Err() != nil:
		c.Abort()
		return f.keeper.note(c.Err())
	case c.err != nil: // the disk may have either root, so both checkpoints keep their extents
		return f.log.Err()
	}
	c.Commit()
	f.log.Release(c.mark)
	f.backlog = backlog{f.backlog.bytes - c.covers.bytes, f.backlog.changes - c.covers.changes, c.covers.promotions}
	return f.keeper.note(nil)
}
