package spill

import (
	"hash/crc32"
	"math"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// SetSealer makes the table and all its clones call seal on each group, just
// before it is written to the file. Without a budget it does nothing.
//
// A disk can lose a write, and leave an older group that looks sound. So each
// write gets a stamp that is not 0, and does not recur within 2³²−1 writes. seal
// may store it in the bytes, for a reader to compare with Stamp. It must change
// nothing else that a reader relies on, and must not use the table.
func (t *Table) SetSealer(seal func(g Group, class Class, bytes []byte, stamp uint32)) {
	if t.pool != nil {
		t.pool.sealer = seal
	}
}

// Stamp returns the stamp with which a cold group was sealed, and 0 for a hot
// one. g must be in the table, as it is if Read has accepted it.
func (t *Table) Stamp(g Group) uint32 { return t.entry(g).stamp }

// seal is the stamp and checksum with which a group was spilled. A hot group's is zero.
type seal struct{ stamp, sum uint32 }

// seal stamps a frame that is about to be spilled, and takes its checksum.
func (p *pool) seal(f frame, bytes []byte) seal {
	p.lastStamp = p.lastStamp%math.MaxUint32 + 1
	if p.sealer != nil {
		p.sealer(f.group, f.class, bytes, p.lastStamp)
	}
	return seal{p.lastStamp, checksum(bytes)}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(bytes []byte) uint32 { return crc32.Checksum(bytes, castagnoli) }

func verify(g Group, bytes []byte, sum uint32) {
	if checksum(bytes) != sum {
		fault.Corrupt("wrong checksum on cold group %d", g)
	}
}
