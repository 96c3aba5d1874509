package spill

// chunkKind says which groups a chunk holds. Routing groups have chunks of their
// own, so the first write after a Clone copies few chunks, and small ones, for all
// the levels above its leaf. An empty chunk may become either kind.
type chunkKind uint8

const (
	otherChunk chunkKind = iota
	routingChunk
	chunkKinds
)

func kindFor(class Class) chunkKind {
	if class == Routing {
		return routingChunk
	}
	return otherChunk
}

func (c *chunk) hasRoomFor(kind chunkKind) bool {
	return c.groups() == 0 || c.kind == kind && c.groups() < chunkGroups
}

// newNumber returns a free group number from the lowest chunk that has one, so that the
// later chunks empty when the map shrinks.
func (t *Table) newNumber(kind chunkKind) Group {
	number := t.firstWithRoom[kind]
	for number < len(t.directory) && !t.directory.chunk(number).hasRoomFor(kind) {
		number++
	}
	t.firstWithRoom[kind] = number
	if number == len(t.directory) {
		c := t.emptyChunk()
		t.backend().addChunk(number, c)
		t.directory = append(t.directory, c.inDirectory())
	}
	first := Group(number * chunkGroups)
	c, _ := t.own(first)
	c.kind = kind
	if free := c.freeList; free != 0 {
		c.freeList = c.entries[free-1].note
		return first + Group(free-1)
	}
	return first + Group(t.extendChunk(number))
}

// extendChunk adds an entry to a chunk that the table owns, and returns its index.
func (t *Table) extendChunk(number int) int {
	c := t.directory.chunk(number)
	c.ownEntries()
	index := len(c.entries)
	room := index + 1
	if index == 0 && c.kind == otherChunk && number >= int(chunkKinds) { // the map is large, and will fill it
		room, c.entries = chunkGroups, make([]entry, 0, chunkGroups)
	}
	if room > cap(c.addresses) {
		c = c.moved(room)
		t.replaceChunk(number, c)
	}
	c.addresses, c.entries = append(c.addresses, nil), append(c.entries, entry{})
	t.backend().recharge(c)
	return index
}

func (t *Table) freeNumber(g Group) {
	c, i := t.own(g)
	c.set(i, nil, entry{note: c.freeList})
	c.ownsBytes.remove(i)
	c.freeList = uint32(i) + 1
	number := int(g / chunkGroups)
	for kind := range chunkKinds {
		if c.hasRoomFor(kind) {
			t.firstWithRoom[kind] = min(t.firstWithRoom[kind], number)
		}
	}
	if c.groups() == 0 {
		t.replaceChunk(number, t.emptyChunk())
	}
}

func (t *Table) emptyChunk() *chunk {
	c := newChunk(0)
	c.owner = t.owner
	return c
}
