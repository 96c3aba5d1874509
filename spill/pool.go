package spill

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// pool is the backend of a table under a budget, which it shares with its clones.
type pool struct {
	budget int64
	frames frames
	file   file
	// lasting is nil if the file is scratch.
	lasting *lasting

	tables     int        // how many are open
	versions   [][]*chunk // for each chunk number, its versions in all the tables
	tableBytes int64      // the memory of all those chunks

	cold [Pending + 1]int // how many groups of each class are in the file

	lastStamp uint32

	clockHand    int // the frame that was last considered for spilling
	compaction   compaction
	groupsAtTrim int // frames and extents in use after the last trim
	needsTrim    bool
	err          error // why spilling is failing

	spills, promotions uint64
}

// bookkeeping is the memory that cannot spill.
func (p *pool) bookkeeping() int64 {
	return p.tableBytes + p.frames.overhead() + p.file.extents.overhead()
}

// usedBytes returns the memory in use; residentBytes adds the idle frames.
func (p *pool) usedBytes() int64     { return p.bookkeeping() + p.frames.bytes(p.frames.inUse()) }
func (p *pool) residentBytes() int64 { return p.usedBytes() + p.frames.bytes(len(p.frames.idle)) }

func (p *pool) reserve(l Limit) { p.nextFrame(l) }

func (p *pool) create(g Group, class Class, _ int) (*byte, entry) {
	e := entry{class: class}
	address := p.take(g, &e)
	return address, e
}

// grow has nothing to do, since every frame has the full size of a group.
func (p *pool) grow(address *byte, e entry, _ int) (*byte, entry) { return address, e }

// nextFrame returns the frame that the next take will use. It can fail and take
// cannot, so callers call it before they change anything.
func (p *pool) nextFrame(l Limit) []byte {
	p.needsTrim = true
	p.requireFileRoom(l)
	p.requireRoom(l)
	frame, err := p.frames.next()
	if err != nil {
		fault.Fail(fmt.Errorf("%w: cannot get memory for a group: %w", fault.ErrFull, err))
	}
	return frame
}

// take gives the next frame to the group that e describes.
func (p *pool) take(g Group, e *entry) *byte {
	number := p.frames.take(g, e.class)
	e.home, e.location, e.heat, e.stamp = inFrame, uint32(number), 0, 0
	return p.frames.all[number].address
}

// makeWritable returns the group in a frame that no other table holds.
func (p *pool) makeWritable(g Group, address *byte, e entry, l Limit) (*byte, entry) {
	shared := p.holders(g, e) > 1
	if e.home == inFrame && !shared {
		if number := frameNumber(e.location); p.frames.all[number].state != dirty {
			p.requireFileRoom(l)
			p.soil(number)
		}
		return address, e
	}
	old := e
	// A file at its limit need not stop a promotion: another group can spill to the extent that it frees.
	if e.home == inFile && !shared && errors.Is(p.err, errAtLimit) && p.allows(l, p.usedBytes()) {
		l = Unlimited
	}
	frame := p.nextFrame(l)
	if e.home == inFile {
		// Verify the copy: the file could change between a check and a read.
		p.file.mustRead(extent(e.location), frame)
		e.verifyGroup(g, frame)
		p.promotions++
	} else {
		copy(frame, unsafe.Slice(address, len(frame)))
	}
	address = p.take(g, &e)
	if !shared {
		p.free(old)
	}
	return address, e
}

// release frees the frame or extent of a group that a table has let go, unless a
// clone still holds it.
func (p *pool) release(g Group, e entry) {
	if e.home != nowhere && !heldBy(p.versions[g/chunkGroups], int(g%chunkGroups), e) {
		p.free(e)
	}
}

func (p *pool) free(e entry) {
	p.needsTrim = true
	if e.home == inFrame {
		p.soil(frameNumber(e.location))
		p.frames.free(frameNumber(e.location))
	} else {
		p.file.extents.free(extent(e.location))
		p.cold[e.class]--
	}
}

// relocate moves a group to an extent.
func (p *pool) relocate(g Group, old entry, to extent, s seal) {
	p.cold[old.class]++
	p.move(g, old, entry{home: inFile, location: uint32(to), seal: s}, unsafe.SliceData(p.file.mapped(to)))
}

// move tells every table that held g at its old location of the new one, and frees the old frame or extent.
func (p *pool) move(g Group, old, to entry, address *byte) {
	i := int(g % chunkGroups)
	for _, c := range p.versions[g/chunkGroups] {
		if c.holds(i, old) {
			e := c.entries[i]
			e.home, e.location, e.seal = to.home, to.location, to.seal
			c.ownsBytes.remove(i)
			c.set(i, address, e)
		}
	}
	p.free(old)
}
