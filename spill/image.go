package spill

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/wire"
	"github.com/fpbtree/fpbtree/simd"
	"github.com/fpbtree/fpbtree/spill/osmem"
)

// An Image is a checkpoint's table, as a chain of extents. docs/open-file-format.md has its format.
//
//	| bytes | next extent, 4 | checksum, 4 |
type Image struct {
	GroupBytes, First uint32
	// Stamp seeds the first checksum, and each checksum the next.
	Stamp  uint32
	Length uint64
}

const linkBytes = 8

// imageWriter writes an image an extent at a time, so that it needs no memory in proportion to the table.
type imageWriter struct {
	checkpoint *Checkpoint
	image      Image
	at         extent
	checksum   uint32
	pending    []byte
}

// flush writes the extents that the pending bytes fill, and with last the rest too.
func (w *imageWriter) flush(last bool) {
	size := int(w.image.GroupBytes)
	room, rest := size-linkBytes, w.pending
	for len(rest) > room || last && len(rest) > 0 {
		bytes := make([]byte, size)
		taken := copy(bytes[:room], rest)
		rest = rest[taken:]
		var next extent
		if len(rest) > 0 {
			next = w.checkpoint.newExtent()
		}
		binary.LittleEndian.PutUint32(bytes[room:], uint32(next))
		w.checksum = simd.Checksum(w.checksum, bytes[:size-SumBytes])
		binary.LittleEndian.PutUint32(bytes[size-SumBytes:], w.checksum)
		if err := w.checkpoint.pool.file.write(w.at, bytes); err != nil {
			fault.Fail(failToCheckpoint(err))
		}
		w.at, w.image.Length = next, w.image.Length+uint64(taken)
	}
	w.pending = w.pending[:copy(w.pending, rest)]
}

func (c *Checkpoint) writeImage(t *Table, notes []byte) Image {
	w := imageWriter{checkpoint: c, at: c.newExtent(), checksum: rand.Uint32()}
	w.image = Image{GroupBytes: uint32(t.groupBytes), First: uint32(w.at), Stamp: w.checksum}
	w.pending = wire.AppendCount(wire.AppendBytes(nil, notes), len(t.directory))
	for number := range t.directory {
		w.pending = c.appendChunk(w.pending, t.directory.chunk(number))
		w.flush(false)
	}
	w.flush(true)
	return w.image
}

func (c *Checkpoint) appendChunk(dst []byte, chunk *chunk) []byte {
	dst = wire.AppendCount(dst, len(chunk.entries))
	var side []byte
	for i, e := range chunk.entries {
		if e.home == nowhere {
			dst = wire.AppendCount(dst, 0)
			continue
		}
		at, s := c.keep(e)
		dst = wire.AppendCount(dst, 1+int(e.class))
		for _, field := range [...]uint32{uint32(at), s.stamp, uint32(s.division), e.note} {
			dst = binary.LittleEndian.AppendUint32(dst, field)
		}
		side = side[:0]
		if i < len(chunk.sides) && chunk.sides[i] != nil {
			side = chunk.sides[i].Append(side)
		}
		dst = wire.AppendBytes(dst, side)
	}
	return dst
}

// Stored is a checkpoint that has been read. Its methods call fault.Fail.
type Stored struct {
	// Notes are the caller's own bytes.
	Notes   []byte
	table   wire.Reader
	file    file
	extents extentSet // those of the image
}

// ReadImage reads a checkpoint from a file of that size, which it does not change. It calls fault.Fail.
func ReadImage(system osmem.File, size int64, image Image) *Stored {
	const leastGroupBytes, mostGroupBytes = 4 << 10, 1 << 20
	s := &Stored{table: wire.Reader{Name: "the file's table"}, file: file{system: system, extentBytes: int(image.GroupBytes), size: size}}
	r := &s.table
	r.Expect(image.GroupBytes > 0 && image.GroupBytes <= mostGroupBytes && image.GroupBytes%leastGroupBytes == 0, "an impossible size of group")
	bytes, at, checksum := make([]byte, image.GroupBytes), extent(image.First), image.Stamp
	for room := len(bytes) - linkBytes; uint64(len(r.Rest)) < image.Length; at = extent(binary.LittleEndian.Uint32(bytes[room:])) {
		s.claim(at)
		s.file.mustRead(at, bytes)
		checksum = simd.Checksum(checksum, bytes[:len(bytes)-SumBytes])
		r.Expect(checksum == binary.LittleEndian.Uint32(bytes[len(bytes)-SumBytes:]), "a wrong checksum")
		r.Rest = append(r.Rest, bytes[:min(uint64(room), image.Length-uint64(len(r.Rest)))]...)
	}
	s.Notes = r.Bytes()
	return s
}

// claim notes an extent that the checkpoint uses.
func (s *Stored) claim(e extent) {
	if s.file.offset(e)+int64(s.file.extentBytes) > s.file.size {
		fault.Corrupt("the file has been cut short, to %d bytes", s.file.size)
	}
	s.table.Expect(s.file.offset(e) >= HeaderBytes && !s.extents.has(e), "two things in one place")
	s.extents.add(e)
}

// GroupBytes returns the size of the table's groups.
func (s *Stored) GroupBytes() int { return s.file.extentBytes }

// Restore makes t, which is new and lasting, the stored table, with every group cold.
func (s *Stored) Restore(t *Table, parseSide func(*wire.Reader) Side) {
	p, r := t.pool, &s.table
	p.file.size = min(s.file.size/int64(t.groupBytes)*int64(t.groupBytes), p.file.maxSize())
	for number := range r.Count(min(len(r.Rest), math.MaxUint32/chunkGroups)) {
		count := r.Count(min(chunkGroups, len(r.Rest)))
		c := newChunk(count)
		c.addresses, c.entries = c.addresses[:count], make([]entry, count)
		p.addChunk(number, c)
		t.directory = append(t.directory, c.inDirectory())
		for i := range count {
			s.restoreGroup(t, Group(number*chunkGroups+i), parseSide)
		}
	}
	r.Expect(len(r.Rest) == 0, "bytes after its end")
	if end := p.file.offset(extent(s.extents.end())); end > p.file.maxSize() {
		fault.Fail(fmt.Errorf("MaxSpillBytes is %d, and the file needs %d", p.file.limit, end))
	}
	p.keepHeader(&s.extents)
	p.file.extents.keepOnly(s.extents)
	if err := p.file.mapUpTo(extent(s.extents.end() - 1)); err != nil {
		fault.Fail(err)
	}
	p.refreshAddresses()
	p.lasting.notesBytes, p.lasting.peakGroups = len(s.Notes), p.groups()
}

func (s *Stored) restoreGroup(t *Table, g Group, parseSide func(*wire.Reader) Side) {
	r, c, i := &s.table, t.chunk(g), int(g%chunkGroups)
	class := r.Count(1+int(Pending)) - 1
	if class < 0 {
		c.entries[i].note, c.freeList = c.freeList, uint32(i)+1
		return
	}
	e := entry{home: inFile, class: Class(class), location: r.Uint32(), seal: seal{r.Uint32(), Division(r.Uint32())}, note: r.Uint32()}
	r.Expect(e.stamp != 0 && e.division.fits(t.groupBytes), "an impossible seal")
	s.claim(extent(e.location))
	c.kind = kindFor(e.class)
	c.set(i, nil, e)
	t.pool.file.extents.take(extent(e.location))
	t.pool.cold[e.class]++
	if side := (wire.Reader{Name: r.Name, Rest: r.Bytes()}); len(side.Rest) > 0 {
		t.SetSide(g, parseSide(&side))
	}
}
