// Package compare runs workloads on the map and its peers, side by side.
package compare

import (
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
)

// A Plan says what to measure.
type Plan struct {
	Workloads  []string         // none: the usual ones
	Contenders []contender.Name // distinct; the first is compared with the rest; none: the usual ones
	Sizes      []Size           // if any, each workload runs on a sample of each size
	Ops        int              // lookups in a round; costlier operations are a fraction of it
	Seed       uint64
	contender.Config
}

// Validate reports a mistake in the plan before any time is spent on it.
func (p Plan) Validate() error {
	for _, name := range p.Contenders {
		if _, err := contender.Uint64.Contender(name, p.Config); err != nil {
			return err
		}
	}
	// The map is the judge of the budget and the tuning.
	c, err := contender.Uint64.Contender(contender.Fpbtree, p.Config)
	if err != nil {
		return err
	}
	store, err := c.Open()
	if err != nil {
		return err
	}
	return store.Close()
}

func (p Plan) includes(name string, use usage) bool {
	switch {
	case len(p.Workloads) > 0:
		return slices.Contains(p.Workloads, name)
	case p.Budget != 0:
		return use&usualUnderBudget != 0
	case len(p.Sizes) > 0:
		return use&usualBySize != 0
	}
	return use&usualInMemory != 0
}

func (p Plan) contenders() []contender.Name {
	switch {
	case len(p.Contenders) > 0:
		return p.Contenders
	case p.Budget != 0:
		return []contender.Name{contender.Fpbtree, contender.Unbudgeted, contender.Bbolt, contender.Pebble, contender.PebbleCached}
	case len(p.Sizes) > 0:
		return []contender.Name{contender.Fpbtree, contender.Tidwall}
	}
	return []contender.Name{contender.Fpbtree, contender.Tidwall, contender.Google, contender.Builtin}
}

// part returns Ops divided by parts, and at least 1.
func (p Plan) part(parts int) int { return max(p.Ops/parts, 1) }

// writes returns the number of random writes in a round. One to a cold page costs many lookups.
func (p Plan) writes() int {
	if p.Budget != 0 {
		return p.part(5)
	}
	return p.Ops
}
