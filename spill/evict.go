package spill

import (
	"errors"
	"fmt"
)

const (
	// An operation rarely needs more new frames than the headroom.
	headroomFrames = 8
	batchFrames    = 16
	// minFrames stay hot even when the tables have outgrown the budget.
	minFrames = 3
)

var errTablesTooLarge = errors.New("the data is so large, or its open clones so many, that their tables fill MemoryBudget")

func (p *pool) trim() {
	ceiling := p.budget - min(p.frames.bytes(headroomFrames), p.budget/8)
	var err error
	if p.needed() > ceiling {
		err = p.evictDownTo(ceiling - min(p.frames.bytes(batchFrames), p.budget/64))
	}
	if p.needed() <= ceiling {
		p.err = nil
	} else if !errors.Is(p.err, err) {
		p.err = fmt.Errorf("%w: %w", ErrFull, err)
	}
	spare := min(max(p.frames.inUse()/16, 2*(headroomFrames+batchFrames)), p.frames.inUse())
	p.frames.keepIdle(int(min(int64(spare), (p.budget-p.needed())/int64(p.frames.size)-1)))
	p.compact()
	p.untidy = p.err != nil
}

func (p *pool) evictDownTo(target int64) error {
	for p.needed() > target {
		if p.frames.inUse() <= minFrames {
			return errTablesTooLarge
		}
		to, err := p.file.alloc()
		if err != nil {
			return err
		}
		victim := p.victim()
		bytes := p.frames.view(victim)
		if err := p.file.write(to, bytes); err != nil {
			p.file.extents.free(to)
			return err
		}
		f := p.frames.all[victim]
		p.relocate(f.group, entry{home: inFrame, place: uint32(victim), class: f.class}, to, checksum(bytes))
		p.spills++
	}
	return nil
}

// victim turns the clock to a frame that has not been written for a while.
// Routing groups are passed over until they leave data an eighth of the frames.
func (p *pool) victim() frameNumber {
	routingFits := p.frames.used[Data] > max(minFrames, p.frames.inUse()/8)
	for {
		if p.hand++; p.hand >= len(p.frames.all) {
			p.hand = 0
		}
		f := p.frames.all[p.hand]
		if f.inUse && (f.class == Data || !routingFits) && p.cool(f.group, frameNumber(p.hand)) {
			return frameNumber(p.hand)
		}
	}
}

// cool lowers a frame's heat, and reports whether it had none left.
func (p *pool) cool(g Group, number frameNumber) bool {
	i, held := int(g%chunkGroups), entry{home: inFrame, place: uint32(number)}
	cold := true
	for _, c := range p.versions[g/chunkGroups] {
		if c.holds(i, held) && c.entries[i].heat > 0 {
			c.entries[i].heat--
			cold = false
		}
	}
	return cold
}

// compact shortens the file. When most of it is free, the groups at its end
// first move into the gaps. That is an economy: if it fails, it stops.
func (p *pool) compact() {
	if p.file.sparse() {
		p.file.noteCompaction(p.moveDown() == nil)
	}
	p.file.shrink()
}

func (p *pool) moveDown() error {
	end := extent(p.file.extents.used)
	for number, versions := range p.versions {
		for _, c := range versions {
			for i, e := range c.entries {
				if e.home != inFile || extent(e.place) < end {
					continue
				}
				to, err := p.file.duplicate(extent(e.place))
				if err != nil {
					return err
				}
				p.relocate(Group(number*chunkGroups+i), e, to, e.sum)
			}
		}
	}
	return nil
}
