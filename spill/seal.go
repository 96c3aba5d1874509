package spill

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"unsafe"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/simd"
)

// A group is sealed as it spills, so that a reader can verify just what it reads.
// It is divided into equal units, such as nodes, and each unit into blocks. A
// unit ends in a checksum for each block, which is thus likely in the same page:
//
//	group: | unit | unit | … | unused |
//	unit:  | block | block | … | sum | sum | … |
//
// A sum is the CRC-32C of its block, seeded with the block's offset in the group
// and with the stamp: a number that tells one spill from another, and that only
// the table keeps. So one check catches altered bytes, zeros, a page that kept
// its former contents, and a page in the wrong place.

// SumBytes is the size of one block's checksum.
const SumBytes = simd.SumBytes

// Blocks is a set of a unit's blocks: a bit for each.
type Blocks uint32

// AllBlocks is the whole of any unit.
const AllBlocks Blocks = math.MaxUint32

const (
	maxBlocks = 32
	// oneBlock is the shift of a block that is larger than any unit.
	oneBlock = 24
)

// Division says how a group is cut into units and blocks: it is the bytes of a
// unit, and in its low 8 bits the logarithm of those of a block.
type Division uint32

// WholeUnits returns the division into units of one block each.
func WholeUnits(unitBytes int) Division { return Division(unitBytes<<8 | oneBlock) }

// FineUnits returns the division into units whose blocks are as short as they can be.
func FineUnits(unitBytes int) Division {
	blockBytes := max((unitBytes+maxBlocks-1)/maxBlocks, simd.LeastBlockBytes)
	return Division(unitBytes<<8 | bits.Len(uint(blockBytes-1)))
}

func (d Division) unitBytes() int { return int(d >> 8) }
func (d Division) shift() uint    { return uint(d) % 32 }
func (d Division) blocks() int    { return (d.unitBytes()-1)>>d.shift() + 1 }
func (d Division) all() Blocks    { return AllBlocks >> (maxBlocks - d.blocks()) }

// fits reports whether a division that was read from a file could be that of such a group.
func (d Division) fits(groupBytes int) bool {
	unitBytes := d.unitBytes()
	return unitBytes > SumBytes && unitBytes <= groupBytes && (d == WholeUnits(unitBytes) || d == FineUnits(unitBytes))
}

// Reserved returns how many bytes at the end of each unit its checksums overwrite.
func (d Division) Reserved() int { return d.blocks() * SumBytes }

// Covering returns the blocks that hold the bytes [from, to) of a unit.
func (d Division) Covering(from, to int) Blocks {
	if from >= to {
		return 0
	}
	return Blocks(uint64(2)<<(uint(to-1)>>d.shift()%maxBlocks) - 1<<(uint(from)>>d.shift()%maxBlocks))
}

// Prefetch asks the processor for some blocks of a unit.
func (d Division) Prefetch(unit *byte, blocks Blocks) {
	for ; blocks != 0; blocks &= blocks - 1 {
		from := bits.TrailingZeros32(uint32(blocks)) << d.shift()
		simd.Prefetch(unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(unit), from)), min(1<<d.shift(), d.unitBytes()-from)))
	}
}

// PrefetchSums asks the processor for a unit's checksums.
func (d Division) PrefetchSums(unit *byte) {
	simd.Prefetch(unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(unit), d.unitBytes()-d.Reserved())), d.Reserved()))
}

// seal is how a group is sealed. The stamp of a hot one is 0.
type seal struct {
	stamp    uint32
	division Division
}

// Divide says how a new group is to be sealed. Unless it is called, the group is one
// unit of one block. Without a budget it does nothing.
func (t *Table) Divide(g Group, d Division) {
	if t.pool != nil {
		c, i := t.own(g)
		c.entries[i].division = d
	}
}

// Holds reports whether the table has such a group.
func (t *Table) Holds(g Group, class Class, d Division) bool {
	if !t.has(g) {
		return false
	}
	e := t.entry(g)
	return e.home != nowhere && e.class == class && (t.pool == nil || cmp.Or(e.division, WholeUnits(t.groupBytes)) == d)
}

// Verify fails if a group is cold, and one of these blocks of a unit is not as it
// was sealed. The unit lies at that offset in the group, and was read at that address.
func (t *Table) Verify(g Group, offset int, unit *byte, blocks Blocks) {
	if s := t.entry(g).seal; s.stamp != 0 {
		s.verify(g, offset, unsafe.Slice(unit, s.division.unitBytes()), blocks)
	}
}

func (s seal) verify(g Group, offset int, unit []byte, blocks Blocks) {
	var room [maxBlocks * SumBytes]byte
	stored := unit[len(unit)-s.division.Reserved():]
	sums := room[:copy(room[:], stored)] // so that those of the other blocks match
	s.compute(sums, blocks&s.division.all(), offset, unit)
	if string(sums) != string(stored) {
		fault.Corrupt("wrong checksum in the %d bytes from byte %d of group %d", len(unit), offset, g)
	}
}

// compute stores the checksums of some of a unit's blocks in sums.
func (s seal) compute(sums []byte, blocks Blocks, offset int, unit []byte) {
	// An odd factor keeps stamps distinct, and those of neighbouring spills further apart than any two offsets.
	const stampSpread = 0x9E3779B1
	seed, shift := s.stamp*stampSpread+uint32(offset), s.division.shift()
	data := unit[:len(unit)-s.division.Reserved()]
	full := Blocks(1)<<(len(data)>>shift) - 1
	simd.Checksums(sums, uint32(blocks&full), seed, data, shift)
	for short := blocks &^ full; short != 0; short &= short - 1 { // the sums themselves cut the last block short
		i := bits.TrailingZeros32(uint32(short))
		start := min(i<<shift, len(data))
		binary.LittleEndian.PutUint32(sums[i*SumBytes:], simd.Checksum(seed+uint32(start), data[start:]))
	}
}

// verifyGroup verifies all the bytes of a group.
func (s seal) verifyGroup(g Group, bytes []byte) {
	for offset, size := 0, s.division.unitBytes(); offset+size <= len(bytes); offset += size {
		s.verify(g, offset, bytes[offset:][:size], AllBlocks)
	}
}

// newSeal returns the seal for a frame that is about to be written. Its stamp does
// not recur within 2³²−1 spills.
func (p *pool) newSeal(f frameNumber) seal {
	p.lastStamp = p.lastStamp%math.MaxUint32 + 1
	return seal{p.lastStamp, p.divisionOf(f)}
}

// apply writes the checksums into a group.
func (s seal) apply(bytes []byte) {
	for offset, size := 0, s.division.unitBytes(); offset+size <= len(bytes); offset += size {
		unit := bytes[offset:][:size]
		s.compute(unit[size-s.division.Reserved():], s.division.all(), offset, unit)
	}
}

// divisionOf returns the division of the group in a frame.
func (p *pool) divisionOf(f frameNumber) Division {
	g, held := p.frames.all[f].group, entry{home: inFrame, location: uint32(f)}
	i := int(g % chunkGroups)
	for _, c := range p.versions[g/chunkGroups] {
		if c.holds(i, held) && c.entries[i].division != 0 {
			return c.entries[i].division
		}
	}
	return WholeUnits(p.frames.size)
}
