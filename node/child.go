package node

import "github.com/fpbtree/fpbtree/spill"

// Child is an inner node's reference to another node, by place and never by address:
//
//	| group, 32 bits | offset in the group, 16 bits | Hint, 16 bits |
//
// It is one word because a processor stalls on a load that spans several recent stores.
type Child uint64

const (
	childOffsetShift = 32
	childHintShift   = 48
	// offsetShift gives the unit of an offset: the shortest line, of which every node is a multiple.
	offsetShift = 5
)

// ChildAt returns the reference, with no hint, to the node that starts offset bytes into a group.
func ChildAt(g spill.Group, offset int) Child {
	return Child(g) | Child(offset>>offsetShift)<<childOffsetShift
}

// Group returns the node's group.
func (c Child) Group() spill.Group { return spill.Group(c) }

// Offset returns where in its group the node starts.
func (c Child) Offset() int { return int(uint16(c>>childOffsetShift)) << offsetShift }

// Hint returns what the parent knows of the node's keys.
func (c Child) Hint() Hint { return Hint(c >> childHintShift) }

// Len returns the number of the node's keys.
func (c Child) Len() int { return c.Hint().Len() }

// Place returns the reference without its hint, which names the node.
func (c Child) Place() Child { return c & (1<<childHintShift - 1) }

// SetHint replaces the hint.
func (c *Child) SetHint(h Hint) { *c = c.Place() | Child(h)<<childHintShift }

// AddKeys adds to the number of the node's keys.
func (c *Child) AddKeys(keys int) { *c += Child(keys) << childHintShift }

// Curve tells searches not to guess where a key lies in the node.
func (c *Child) Curve() { *c |= Child(curved) << childHintShift }

// Step is a node on the way down a tree, and the slot by which that goes on.
type Step struct {
	Child
	Slot int
}
