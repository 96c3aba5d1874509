package engine

import (
	"sync"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// Loop is the state of an iterator. Set Bounds and Request, call Open, call Continue
// after each batch until one is empty or the last, and then call Close.
//
// Where nothing can lock or fail and the keys need no decoding, each batch is a
// view of a leaf. Otherwise a Reader makes them. Clearing a Reader, or even a
// tree.Scan, would take longer than a short loop, so those come from pools when needed.
type Loop struct {
	Batch
	Bounds  Bounds
	Request *Request
	// IsLast means that no entries follow the batch, unless it is stale.
	IsLast bool

	engine *Engine
	reader *Reader
	// position is where the next view starts, if hasPosition.
	position    *tree.Scan
	hasPosition bool
}

var (
	readers   = sync.Pool{New: func() any { return new(Reader) }}
	positions = sync.Pool{New: func() any { return new(tree.Scan) }}
)

// Open reads the first batch within the bounds.
func (l *Loop) Open(e *Engine) {
	t := &e.entries.Tree
	l.engine = e
	if !e.readsInPlace() {
		l.openReader()
		return
	}
	l.readLeaves(e)
	l.VersionAddress, l.Version = t.VersionAddress(), t.Version()
	if t.IsLone() {
		l.show(t.ViewLone(&l.Bounds.lo, &l.Bounds.hi), true)
		return
	}
	from, end := l.Bounds.ends(l.Request.Direction)
	if from.Set && t.SeeksQuickly() {
		l.show(t.ViewFrom(from, end, l.Request.Direction))
		if l.Len > 0 || l.IsLast {
			return
		}
	}
	l.seek()
}

// seek gives the loop a position, and shows the view from there.
func (l *Loop) seek() {
	t := &l.engine.entries.Tree
	l.Len = 0
	if t.Len() == 0 {
		return
	}
	if l.position == nil {
		l.position = positions.Get().(*tree.Scan)
	}
	from, end := l.Bounds.ends(l.Request.Direction)
	t.Start(l.position, from, l.Request.Direction)
	l.hasPosition = true
	l.show(t.ViewNext(l.position, end))
}

// show makes a view the batch.
func (l *Loop) show(v tree.View, isLast bool) {
	l.IsLast = isLast
	l.begin(v.To-v.From, l.Request.Direction)
	if l.Len > 0 {
		key, payload := l.engine.entries.Tree.FirstIn(v)
		l.Keys, l.Values = key, payload.Value()
	}
}

// Continue reads the next batch. left is how many of this one's entries the loop
// has not taken, and last the key that it took last, as the batch holds it.
func (l *Loop) Continue(left int, last *mem.Key) {
	if l.Flip|l.Magnitude != 0 {
		l.engine.schema.keys.fromWords(last, 1)
	}
	switch {
	case l.reader != nil:
		l.reader.Next += l.Step * (l.Len - left)
		l.fill(last)
	case l.Stale():
		l.narrowPast(last)
		l.hasPosition = false
		l.Open(l.engine)
	case l.hasPosition:
		_, end := l.Bounds.ends(l.Request.Direction)
		l.show(l.engine.entries.Tree.ViewNext(l.position, end))
	default:
		l.narrowPast(last)
		l.seek()
	}
}

// narrowPast moves the loop's start to just past the key at last. Unlike Narrow it does not
// compare the two, since the old start may be a key that the caller has removed and changed.
func (l *Loop) narrowPast(last *mem.Key) {
	from, _ := l.Bounds.ends(l.Request.Direction)
	*from = tree.Gap{Key: l.engine.boundKey(l.Request.Name, last, nil), After: l.Request.Direction == Forward, Set: true}
}

func (l *Loop) openReader() {
	l.reader, l.IsLast = readers.Get().(*Reader), false
	l.reader.Bounds, l.reader.Request = l.Bounds, *l.Request
	l.fill(nil)
}

func (l *Loop) fill(last *mem.Key) {
	l.Len = 0
	if l.reader.Fill(l.engine, last, nil) {
		l.Batch = l.reader.Batch
	}
}

// Close gives back the loop's memory. Leaving it out only keeps that from reuse.
func (l *Loop) Close() {
	if l.reader != nil || l.position != nil {
		l.giveBack()
	}
}

func (l *Loop) giveBack() {
	if l.position != nil {
		positions.Put(l.position)
	}
	if l.reader != nil {
		l.reader.release()
		readers.Put(l.reader)
	}
}
