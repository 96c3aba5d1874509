package spill

import (
	"fmt"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// Recover returns the error behind a recovered panic that came from fault.Fail or
// from a fault in the table's file, and nil for any other. Faults panic only
// while debug.SetPanicOnFault is on.
func (t *Table) Recover(panicked any) error {
	if p, ok := panicked.(interface{ Addr() uintptr }); ok && t.backend().maps(p.Addr()) {
		return fmt.Errorf("%w: the spill file is truncated, or its disk has failed", fault.ErrCorrupt)
	}
	return fault.Recover(panicked)
}

func (p *pool) maps(address uintptr) bool { return p.file.maps(address) }

// Attempt runs f, and returns the error that Recover finds in its panic.
func (t *Table) Attempt(f func()) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			if err = t.Recover(panicked); err == nil {
				panic(panicked)
			}
		}
	}()
	f()
	return nil
}
