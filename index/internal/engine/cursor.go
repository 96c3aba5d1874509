package engine

import (
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Cursor is a Reader that goes either way, one entry at a time. Move
// reports whether it reached an entry, which is then entry At of the batch.
// last is the key that the caller took after the move before.
type Cursor struct {
	Reader
	At    int
	Err   error
	state cursorState
}

type cursorState uint8

const (
	unmoved cursorState = iota
	moving
	ranOff // the end that the reader's direction points to
)

// Init readies a zero Cursor.
func (c *Cursor) Init(b *Bounds) {
	c.idles = true
	c.Bounds, c.Request = *b, Request{Name: "Cursor", Keys: true, Values: true}
}

// Rewind makes the next Move in that direction go to the first entry.
func (c *Cursor) Rewind(d Direction) { c.rewindTo(tree.Gap{}, d) }

func (c *Cursor) rewindTo(from tree.Gap, d Direction) {
	c.dropBatch()
	c.from, c.fromKey, c.scanning, c.Request.Direction, c.state = from, false, false, d, moving
	c.leaves, c.records = tree.Stretch{}, tree.Stretch{}
}

// Seek makes the next Move forward go to the first entry from the key at k on.
// It reports false, and sets Err, if that key is not usable.
func (c *Cursor) Seek(e *Engine, k, last *mem.Key) bool {
	c.Err = nil
	e.checkBound("Seek", k, &c.Err)
	from := tree.Gap{Key: e.boundKey("Seek", k, &c.Err), Set: true}
	if c.Err != nil {
		c.noteLastKey(last) // which the caller is about to forget
		return false
	}
	if c.Bounds.lo.Set && e.entries.Tree.Before(&from, &c.Bounds.lo) {
		from = tree.Gap{}
	}
	c.rewindTo(from, Forward)
	return true
}

// Continues is Move where the batch has the next entry, small enough to inline.
// It reports false, and does nothing, where it does not apply.
func (c *Cursor) Continues(d Direction) bool {
	if c.Step != int(d) || c.usedUp() || atomic.LoadUint64(c.VersionAddress) != c.Version {
		return false
	}
	c.At, c.Next = c.Next, c.Next+int(d)
	return true
}

// Move moves to the next entry in that direction.
func (c *Cursor) Move(e *Engine, d Direction, last *mem.Key) bool {
	switch {
	case c.state == moving && d == c.Request.Direction:
	case c.state == ranOff && d == c.Request.Direction:
		c.Err = e.checkUsable(c.Request.Name)
		return false
	case c.state == moving && (c.Len > 0 || c.fromKey):
		c.turn(last)
	default:
		c.Rewind(d)
	}
	if c.usedUp() || c.Stale() {
		c.Err = nil
		if !c.Fill(e, last, &c.Err) {
			if c.Err == nil {
				c.state = ranOff
			}
			return false
		}
	}
	c.At = c.Next
	c.Next += c.Step
	return true
}

// turn reverses the scan at the last key given.
func (c *Cursor) turn(last *mem.Key) {
	c.noteLastKey(last)
	c.Request.Direction = -c.Request.Direction
	c.from.After, c.scanning = c.Request.Direction == Forward, false
	c.leaves, c.records = tree.Stretch{}, tree.Stretch{}
}

// checkUsable returns the error that any read would begin with.
func (e *Engine) checkUsable(name string) (err error) {
	op := operation{name: name}
	defer e.end(&op, &err)
	e.read(&op)
	return nil
}
