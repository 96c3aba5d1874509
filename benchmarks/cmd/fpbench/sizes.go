package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/benchmarks/internal/compare"
)

// A sizeList is compare's -n: one number of keys, or several for a table by size.
type sizeList []count

func (l sizeList) String() string { return strings.Join(converted(l, count.String), ",") }

func (l *sizeList) Set(text string) error {
	*l = nil
	for item := range strings.SplitSeq(text, ",") {
		var n count
		if err := n.Set(strings.TrimSpace(item)); err != nil {
			return err
		}
		if slices.Contains(*l, n) {
			return fmt.Errorf("%v is named twice", n)
		}
		*l = append(*l, n)
	}
	return nil
}

// chooseSizes works out how many keys to provide, and returns the sizes of the table if there is one.
func (s *keySource) chooseSizes(plan compare.Plan) []compare.Size {
	switch len(s.sizes) {
	case 0:
		return nil
	case 1:
		s.n = s.sizes[0]
		return nil
	}
	plan.Sizes = converted(s.sizes, func(n count) compare.Size { return compare.Size{Count: int(n), Label: n.String()} })
	if s.file.Path == "" {
		s.n = count(plan.KeysWanted())
	}
	return plan.Sizes
}
