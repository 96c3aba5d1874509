package spill

// Side is Go data that belongs to a group. It stays in memory, and is copied
// when a clone writes it.
type Side interface {
	Clone() Side
	// Bytes returns the memory that the Side holds. Under a budget it must not vary.
	Bytes() int
	// Append appends at least one byte, from which Stored.Restore can have it made again.
	Append(dst []byte) []byte
}

// Note returns the word that the caller keeps for a group; at first 0. Like a
// Side, it is read and written without touching the group's bytes.
func (t *Table) Note(g Group) uint32 { return t.entry(g).note }

// SetNote sets what Note returns.
func (t *Table) SetNote(g Group, note uint32) {
	c, i := t.own(g)
	c.ownEntries()
	c.entries[i].note = note
}

// Side returns a group's side data, or nil. Change it only if the group is
// writable or OwnSide returned it.
func (t *Table) Side(g Group) Side {
	if sides := t.chunk(g).sides; int(g%chunkGroups) < len(sides) {
		return sides[g%chunkGroups]
	}
	return nil
}

// OwnSide returns a group's side data for writing.
func (t *Table) OwnSide(g Group) Side {
	c, i := t.own(g)
	side := t.Side(g)
	if side != nil && !c.ownsSide.has(i) {
		side = side.Clone()
		c.sides[i] = side
	}
	c.ownsSide.add(i)
	return side
}

// SetSide attaches side data to a group.
func (t *Table) SetSide(g Group, side Side) {
	old := t.Side(g)
	if old == nil && side == nil {
		return
	}
	c, i := t.own(g)
	if len(c.sides) <= i {
		c.sides = append(c.sides, make([]Side, cap(c.entries)-len(c.sides))...)
	}
	c.sides[i] = side
	c.ownsSide.add(i)
	c.sideBytes += sideBytes(side) - sideBytes(old)
	t.backend().recharge(c)
}

func sideBytes(side Side) int {
	if side == nil {
		return 0
	}
	return side.Bytes()
}

// Sides yields the groups that have side data.
func (t *Table) Sides(yield func(Group) bool) {
	for number := range t.directory {
		for i, side := range t.directory.chunk(number).sides {
			if side != nil && !yield(Group(number*chunkGroups+i)) {
				return
			}
		}
	}
}
