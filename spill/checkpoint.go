package spill

import (
	"fmt"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// A lasting table's file can be opened again, as it was at a checkpoint. Nothing that the
// last checkpoint needs is overwritten until the next one is durable.
//
// A checkpoint is taken at one moment. It gives each frame that has changed an extent and a
// stamp, and writes the image that lists them. The frames are then owed to it: each is written
// in the background, or just before it changes. So a checkpoint takes no memory from the budget.

// frameState says how a frame stands to its copy in the file.
type frameState uint8

const (
	dirty frameState = iota // it has none
	owed                    // the checkpoint that is under way has yet to write it
	clean
)

// stepBytes is how much one step of a checkpoint, or of other background work, writes or reads.
const stepBytes = 256 << 10

// Checkpoint is one that is under way. Its methods need the table's lock.
type Checkpoint struct {
	// Image names it in the file.
	Image Image
	pool  *pool
	// nextFrame is the first that may be owed, and written counts the extents that are new.
	nextFrame frameNumber
	written   int
	err       error
}

// BeginCheckpoint takes a checkpoint of the table, with some bytes of the caller's.
// No other may be under way. From now on the caller must ask anew for any group to be Writable.
func (t *Table) BeginCheckpoint(notes []byte) (*Checkpoint, error) {
	p := t.pool
	c := &Checkpoint{pool: p}
	p.lasting.checkpoint, p.lasting.notesBytes, t.owner = c, len(notes), newOwner()
	p.keepHeader(&p.file.extents.keeping)
	if err := fault.Catch(func() { c.Image = c.writeImage(t, notes) }); err != nil {
		c.Abort()
		return nil, err
	}
	return c, nil
}

func failToCheckpoint(err error) error {
	return fmt.Errorf("%w: taking a checkpoint: %w", fault.ErrFull, err)
}

// newExtent returns an extent that only the checkpoint holds.
func (c *Checkpoint) newExtent() extent {
	x := &c.pool.file.extents
	e, err := c.pool.file.alloc()
	if err != nil {
		fault.Fail(failToCheckpoint(err))
	}
	x.addTo(&x.keeping, e)
	x.free(e)
	c.written++
	return e
}

// keep adds a group to the checkpoint, and returns where it is, or will be, in the file.
func (c *Checkpoint) keep(e entry) (extent, seal) {
	p, at, s := c.pool, extent(e.location), e.seal
	if e.home == inFrame {
		number := frameNumber(e.location)
		f := &p.frames.all[number]
		if f.state == dirty {
			f.copy, f.seal = c.newExtent(), p.newSeal(number)
			p.frames.setState(number, owed)
		}
		at, s = f.copy, f.seal
	}
	p.file.extents.addTo(&p.file.extents.keeping, at)
	return at, s
}

// WriteSome writes a few of the frames that are owed, and reports whether any may be left.
func (c *Checkpoint) WriteSome() (more bool) {
	frames := &c.pool.frames
	for written := 0; int(c.nextFrame) < len(frames.all) && c.err == nil; c.nextFrame++ {
		if frames.all[c.nextFrame].state != owed {
			continue
		}
		if written >= stepBytes {
			return true
		}
		c.pool.settle(c.nextFrame)
		written += frames.size
	}
	return false
}

// settle writes a frame, if it is owed. A failure fails only the checkpoint.
func (p *pool) settle(number frameNumber) {
	f := p.frames.all[number]
	if f.state != owed {
		return
	}
	bytes := p.frames.view(number)
	f.seal.apply(bytes)
	p.frames.setState(number, clean)
	if err := p.file.write(f.copy, bytes); err != nil {
		p.frames.setState(number, dirty)
		p.lasting.checkpoint.err = failToCheckpoint(err)
	}
}

// soil comes before a frame is changed or freed.
func (p *pool) soil(number frameNumber) {
	p.settle(number)
	p.frames.setState(number, dirty)
}

// Err says, once WriteSome has finished, why the checkpoint must be aborted, or returns nil.
func (c *Checkpoint) Err() error { return c.err }

// Commit says that the checkpoint is durable, and that the one before is not needed.
func (c *Checkpoint) Commit() { c.end(c.pool.file.extents.keeping) }

// Abort says that nothing will refer to the checkpoint.
func (c *Checkpoint) Abort() { c.end(c.pool.file.extents.kept) }

func (c *Checkpoint) end(kept extentSet) {
	p := c.pool
	p.file.extents.keepOnly(kept)
	for number, f := range p.frames.all {
		if f.state != dirty && !kept.has(f.copy) {
			p.frames.setState(frameNumber(number), dirty)
		}
	}
	p.lasting.checkpoint, p.needsTrim = nil, true
}
