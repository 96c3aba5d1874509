package spill

import "slices"

// A pool knows every version of every chunk in its tables. That tells it who holds
// a frame or an extent, and whom to tell when a group moves.

// holders counts the chunk versions in which g has e's bytes, up to two.
func (p *pool) holders(g Group, e entry) int {
	count := 0
	for _, c := range p.versions[g/chunkGroups] {
		if c.holds(int(g%chunkGroups), e) {
			count++
			if count == 2 {
				break
			}
		}
	}
	return count
}

// holds reports whether the chunk's group i has the frame or extent that e names.
func (c *chunk) holds(i int, e entry) bool { return i < len(c.entries) && c.entries[i].sameBytes(e) }

func heldBy(versions []*chunk, i int, e entry) bool {
	return slices.ContainsFunc(versions, func(c *chunk) bool { return c.holds(i, e) })
}

func (p *pool) mayBeShared(c *chunk) bool { return c.tables > 1 }

func (p *pool) addChunk(number int, c *chunk) {
	if number == len(p.versions) {
		p.versions = append(p.versions, nil)
	}
	p.versions[number] = append(p.versions[number], c)
	c.ownEntries() // spilling edits entries in place, so versions cannot share them
	c.tables, c.charged = 1, 0
	p.recharge(c)
}

// recharge makes the budget count a chunk at its present size.
func (p *pool) recharge(c *chunk) {
	if size := c.overhead() + c.sideBytes; size != c.charged {
		p.tableBytes += int64(size - c.charged)
		c.charged, p.needsTrim = size, true
	}
}

// dropChunk records that a table has let go of a chunk. With the last table, it
// frees the groups that no other version of the chunk holds.
func (p *pool) dropChunk(number int, c *chunk) {
	c.tables--
	if c.tables > 0 {
		return
	}
	p.versions[number] = slices.DeleteFunc(p.versions[number], func(v *chunk) bool { return v == c })
	p.tableBytes -= int64(c.charged)
	p.needsTrim = true
	for i, e := range c.entries {
		p.release(Group(number*chunkGroups+i), e)
	}
}

func (p *pool) addTable(d directory) {
	p.tables++
	for number := range d {
		d.chunk(number).tables++
	}
}

func (p *pool) dropTable() error {
	p.tables--
	if p.tables > 0 {
		p.trim()
		return nil
	}
	p.frames.close()
	return p.file.close(p.lasting != nil && p.lasting.cutAtClose)
}
