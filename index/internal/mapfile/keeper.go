package mapfile

import (
	"runtime"
	"time"

	"github.com/fpbtree/fpbtree/spill"
)

// keeper is the background work of a File. Its goroutine runs only while there is some,
// so a map that is dropped can be collected. It holds the lock for one short step at a time.
type keeper struct {
	awake   bool
	warming []spill.Warming
	tidying tidying
	// untidy means that there have been writes since the last tidying began, which it could not allow for.
	untidy bool
	// stuck means that repacking has failed since the last write.
	stuck bool
	// writes counts them, and idle means that there has been none for idleTime.
	writes uint64
	idle   bool
	timer  *time.Timer
	// err is why the last checkpoint failed, and retry when another may be tried unasked.
	err   error
	retry time.Time
}

// tidying is the next stage in giving back the space of groups that have gone.
type tidying uint8

const (
	notTidying tidying = iota
	repacking          // which writes do a step at a time, and an idle map would leave undone
	freeing            // a checkpoint, which frees their extents
	compacting
	keeping // another, which frees the extents that compacting has left
	cutting
)

const (
	// The file is tidied once a fifth of its groups have gone, or a twentieth if the map is idle or closing.
	busyShare, idleShare = 5, 20
	idleTime, retryTime  = 100 * time.Millisecond, time.Second
)

func (k *keeper) note(err error) error {
	k.err = err
	if err != nil {
		k.retry, k.tidying = time.Now().Add(retryTime), notTidying
	}
	return err
}

func (k *keeper) mayTry() bool { return k.err == nil || time.Now().After(k.retry) }

func (k *keeper) stop() {
	k.idle = true
	if k.timer != nil {
		k.timer.Stop()
	}
}

// Warm brings groups of these classes back into memory, in the background, once Wake is called.
func (f *File) Warm(classes ...spill.Class) {
	for _, class := range classes {
		f.keeper.warming = append(f.keeper.warming, spill.Warming{Class: class})
	}
}

// Wake starts the keeper, unless it is at work.
func (f *File) Wake() {
	if !f.keeper.awake && (f.running != nil || f.keeper.mayTry()) {
		f.keeper.awake = true
		go f.keep()
	}
}

func (f *File) wakeWhenIdle() {
	k := &f.keeper
	if k.timer != nil {
		return
	}
	writes := k.writes
	k.timer = time.AfterFunc(idleTime, func() {
		f.m.Lock()
		defer f.m.Unlock()
		k.timer = nil
		switch {
		case f.closed:
		case k.writes != writes:
			f.wakeWhenIdle()
		default:
			k.idle = true
			f.Wake()
		}
	})
}

func (f *File) keep() {
	f.m.Lock()
	defer f.m.Unlock()
	for !f.closed && f.step() {
		f.unlocked(runtime.Gosched)
	}
	f.keeper.awake = false
	if !f.closed && !f.keeper.idle && f.needsTidying(true) {
		f.wakeWhenIdle()
	}
}

func (f *File) unlocked(work func()) {
	f.m.Unlock()
	defer f.m.Lock()
	work()
}

// step does a little of the most urgent work, and reports whether there was any.
func (f *File) step() bool {
	k := &f.keeper
	switch c := f.running; {
	case c != nil && c.WriteSome():
	case c != nil:
		if c.Err() == nil {
			f.unlocked(func() { f.publish(c) })
		}
		if f.running == c {
			_ = f.end(c) // Err reports it
		}
	case len(k.warming) > 0:
		var fetch spill.Fetch
		if !f.m.Table().Warm(&k.warming[0], &fetch) {
			k.warming = k.warming[1:]
		}
		f.unlocked(fetch.Wait)
	default:
		return f.log.Err() == nil && k.mayTry() && !f.m.InCall() && f.tidy() // the end of that call wakes it again
	}
	return true
}

func (f *File) needsTidying(idle bool) bool {
	table := f.m.Table()
	shrunk := table.HasShrunk(busyShare) || idle && (f.keeper.untidy || table.HasShrunk(idleShare))
	return shrunk && table.HasGaps() || idle && f.mayRepack()
}

func (f *File) mayRepack() bool { return !f.keeper.stuck && f.m.NeedsRepacking() && f.log.Err() == nil }

// repack takes a step. In a file that is nearly full, that may need the room which a checkpoint frees.
func (f *File) repack() {
	f.keeper.stuck = !f.m.Repack() && (f.Checkpoint() != nil || !f.m.Repack())
}

// NoteFreed sees to it that the space of any groups that have gone is given back.
func (f *File) NoteFreed() {
	if f.closed {
		return
	}
	k := &f.keeper
	k.idle, k.stuck, k.untidy = false, false, k.untidy || k.tidying != notTidying
	if f.running != nil || k.tidying != notTidying || f.needsTidying(false) {
		f.Wake()
	} else if f.needsTidying(true) {
		f.wakeWhenIdle()
	}
}

func (f *File) tidy() bool {
	k, table := &f.keeper, f.m.Table()
	switch k.tidying {
	case notTidying:
		if !f.needsTidying(k.idle) {
			return false
		}
		k.tidying, k.untidy = repacking, false
	case repacking:
		if k.idle && f.mayRepack() {
			f.repack()
		} else {
			k.tidying = freeing
		}
	case freeing, keeping:
		k.tidying++
		return f.begin() == nil
	case compacting:
		if !table.Compact() {
			k.tidying = keeping
		}
	case cutting:
		if table.Shrink() {
			break
		}
		k.tidying = notTidying
		if table.Err() != nil { // there may be room now, and no write may come to find that out
			f.m.Repack()
		}
	}
	return true
}
