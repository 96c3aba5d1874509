package spill

import (
	"fmt"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// Limit says how much memory a table may take while spilling is failing. What
// would pass the limit fails with fault.ErrFull, before it changes anything.
type Limit uint8

const (
	// Overdraft is the default: the budget and as much again, or leastOverdraftBytes
	// more if that is larger. It lets a program ride out a disk that is full for a while.
	Overdraft Limit = iota
	// Strict is the budget.
	Strict
	// Unlimited is for deletes, since they are what makes room.
	Unlimited
)

const leastOverdraftBytes = 16 << 20

// SetLimit chooses the limit. Without a budget there is none.
func (t *Table) SetLimit(l Limit) { t.limit = l }

// RequireRoom fails if one more group would pass the limit.
func (t *Table) RequireRoom() { t.backend().requireRoom(t.limit) }

func (p *pool) requireRoom(l Limit) {
	const tableGrowthBytes = 16 << 10 // the table may need another chunk, which is smaller than this
	if p.err == nil || p.allows(l, p.usedBytes()+p.frames.bytes(1)+tableGrowthBytes) {
		return
	}
	err := p.err
	if l == Overdraft {
		err = fmt.Errorf("%w, and memory is as far over MemoryBudget as it may go", err)
	}
	if p.tables > 1 {
		err = fmt.Errorf("%w (%d maps share the budget and the file: Close clones that are not needed)", err, p.tables)
	}
	fault.Fail(err)
}

func (p *pool) allows(l Limit, bytes int64) bool {
	switch l {
	case Strict:
		return bytes <= p.budget
	case Overdraft:
		return bytes-p.budget <= max(p.budget, leastOverdraftBytes)
	default:
		return true
	}
}
