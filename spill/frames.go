package spill

import (
	"os"
	"unsafe"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

const (
	// spareFrames may stay idle, so that a map whose size wavers makes no system calls.
	spareFrames = 2 * (headroomFrames + batchFrames)
	// leastSpareFrames stay even with an empty map, such as a queue that has drained.
	leastSpareFrames = 4
	// An empty map keeps its slab only if it has never used more of it than this.
	keptSlabBytes = spareFrames * 16 << 10
)

type frameNumber uint32

type frame struct {
	address *byte
	group   Group
	class   Class
	inUse   bool
	// Unless the frame is dirty, copy has the same group, sealed like this.
	state frameState
	copy  extent
	seal  seal
}

// frames is the memory of a pool's hot groups. It lies outside the Go heap,
// because the collector lets a heap grow to twice what is live.
type frames struct {
	size     int
	all      []frame
	idle     []frameNumber // free and resident
	released []frameNumber // free and given back to the OS
	used     [Pending + 1]int
	saved    int // frames that are not dirty
	slabs    [][]byte
	slabRest []byte // the part of the last slab that is not yet frames
}

func (f *frames) inUse() int { return f.used[Data] + f.used[Records] + f.spillingLast() }

// spillingLast counts the frames that victim spares while it can.
func (f *frames) spillingLast() int { return f.used[Routing] + f.used[Pending] }

func (f *frames) bytes(count int) int64 { return int64(count) * int64(f.size) }

func (f *frames) overhead() int64 {
	return int64(cap(f.all))*int64(unsafe.Sizeof(frame{})) + int64(cap(f.idle)+cap(f.released))*4
}

func (f *frames) view(number frameNumber) []byte { return unsafe.Slice(f.all[number].address, f.size) }

// next readies the frame that take will give, and returns its bytes.
func (f *frames) next() ([]byte, error) {
	if len(f.idle) == 0 {
		if len(f.released) == 0 {
			if err := f.addFrame(); err != nil {
				return nil, err
			}
		}
		number := f.released[len(f.released)-1]
		if !osmem.OffHeap {
			f.all[number].address = &make([]byte, f.size)[0]
		} else if err := osmem.Commit(f.view(number)); err != nil {
			return nil, err
		}
		f.idle = append(f.idle, pop(&f.released))
	}
	return f.view(f.idle[len(f.idle)-1]), nil
}

// addFrame makes one more frame, from the last slab or a new one. It starts as released.
func (f *frames) addFrame() error {
	var address *byte
	if osmem.OffHeap {
		if len(f.slabRest) < f.size {
			slab, err := osmem.AllocSlab()
			if err != nil {
				return err
			}
			f.slabs, f.slabRest = append(f.slabs, slab), slab
		}
		address = &f.slabRest[0]
		f.slabRest = f.slabRest[f.size:]
	}
	f.released = append(f.released, frameNumber(len(f.all)))
	f.all = append(f.all, frame{address: address})
	return nil
}

func (f *frames) take(g Group, class Class) frameNumber {
	number := pop(&f.idle)
	f.all[number] = frame{address: f.all[number].address, group: g, class: class, inUse: true}
	f.used[class]++
	return number
}

func (f *frames) free(number frameNumber) {
	f.all[number].inUse = false
	f.used[f.all[number].class]--
	f.idle = append(f.idle, number)
}

func (f *frames) setState(number frameNumber, state frameState) {
	if f.all[number].state != dirty {
		f.saved--
	}
	if state != dirty {
		f.saved++
	}
	f.all[number].state = state
}

// surplus returns how many idle frames are not worth keeping.
func (f *frames) surplus() int {
	return len(f.idle) - min(max(f.inUse()/16, spareFrames), max(f.inUse(), leastSpareFrames))
}

// releaseIdle returns idle frames to the OS: up to releaseStepBytes of the surplus,
// and all that do not fit in room, the bytes that the budget has left.
func (f *frames) releaseIdle(room int64) {
	if f.inUse() == 0 && f.bytes(len(f.all)) > min(f.bytes(spareFrames), keptSlabBytes) {
		f.close()
		return
	}
	affordable := int(min(room/int64(f.size)-1, int64(len(f.idle))))
	keep := min(affordable, len(f.idle)-min(f.surplus(), releaseStepBytes/f.size))
	for len(f.idle) > max(keep, 0) {
		number := pop(&f.idle)
		if !osmem.OffHeap {
			f.all[number].address = nil
		} else if f.size%os.Getpagesize() == 0 { // a file from another machine may have several groups to a page
			osmem.Release(f.view(number))
		}
		f.released = append(f.released, number)
	}
}

func (f *frames) close() {
	for _, slab := range f.slabs {
		osmem.FreeSlab(slab)
	}
	*f = frames{size: f.size}
}

func pop(stack *[]frameNumber) frameNumber {
	last := len(*stack) - 1
	number := (*stack)[last]
	*stack = (*stack)[:last]
	return number
}
