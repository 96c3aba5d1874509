package spill

import (
	"errors"
	"fmt"

	"github.com/fpbtree/fpbtree/internal/fault"
)

const (
	// headroomFrames are kept free for the next operation, which rarely needs more.
	headroomFrames = 8
	// batchFrames are spilled beyond the headroom, so that not every write has to spill.
	batchFrames = 16
	// minFrames stay hot even when the tables have outgrown the budget.
	minFrames = 3
)

var errTablesTooLarge = errors.New("the data is so large, or its open clones so many, that their tables fill MemoryBudget")

// keepBudget spills groups until the next operation has room, and records why
// if it cannot.
func (p *pool) keepBudget() {
	ceiling := p.budget - min(p.frames.bytes(headroomFrames), p.budget/8)
	var err error
	if p.usedBytes() > ceiling {
		err = p.evictDownTo(ceiling - min(p.frames.bytes(batchFrames), p.budget/64))
	}
	if p.usedBytes() <= ceiling {
		p.err = nil
	} else if !errors.Is(p.err, err) {
		p.err = fmt.Errorf("%w: %w", fault.ErrFull, err)
	}
}

func (p *pool) evictDownTo(target int64) error {
	for p.usedBytes() > target {
		if p.frames.inUse() <= minFrames {
			return errTablesTooLarge
		}
		if err := p.spill(p.victim()); err != nil {
			return err
		}
	}
	return nil
}

// spill moves a frame's group to the file. A clean one is there already.
func (p *pool) spill(number frameNumber) error {
	p.settle(number)
	f := p.frames.all[number]
	if f.state == clean {
		p.file.extents.take(f.copy)
	} else {
		to, err := p.file.alloc()
		if err != nil {
			return err
		}
		f.copy, f.seal = to, p.newSeal(number)
		f.seal.apply(p.frames.view(number))
		if err := p.file.write(to, p.frames.view(number)); err != nil {
			p.file.extents.free(to)
			return err
		}
	}
	p.relocate(f.group, entry{home: inFrame, location: uint32(number), class: f.class}, f.copy, f.seal)
	p.spills++
	return nil
}

// victim chooses a frame that has not been written for a while, by the clock
// algorithm. It spares Routing and Pending groups while others have over an eighth of the frames.
func (p *pool) victim() frameNumber {
	othersHaveEnough := p.frames.inUse()-p.frames.spillingLast() > max(minFrames, p.frames.inUse()/8)
	for {
		p.clockHand++
		if p.clockHand >= len(p.frames.all) {
			p.clockHand = 0
		}
		f := p.frames.all[p.clockHand]
		if f.inUse && (f.class < Routing || !othersHaveEnough) && p.cool(f.group, frameNumber(p.clockHand)) {
			return frameNumber(p.clockHand)
		}
	}
}

// cool lowers a frame's heat in every chunk version, and reports whether it was already 0.
func (p *pool) cool(g Group, number frameNumber) bool {
	i, held := int(g%chunkGroups), entry{home: inFrame, location: uint32(number)}
	noHeat := true
	for _, c := range p.versions[g/chunkGroups] {
		if c.holds(i, held) && c.entries[i].heat > 0 {
			c.entries[i].heat--
			noHeat = false
		}
	}
	return noHeat
}
