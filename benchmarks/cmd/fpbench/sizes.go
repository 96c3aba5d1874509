package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/benchmarks/internal/compare"
)

// A sizeList is compare's -n: one number of keys, or several for a table by size.
type sizeList []count

// sizesFlag lets the -n of a keySource take a list.
func sizesFlag(flags *flag.FlagSet) *sizeList {
	sizes, n := new(sizeList), flags.Lookup("n")
	n.Value, n.DefValue = sizes, ""
	n.Usage = "`number` of keys, such as 10k, or a list such as 10,1k,100k for one table of operation by size;\n" +
		"of a file, a random sample (default 1M, or the whole file)"
	return sizes
}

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

// apply tells source how many keys to provide, and returns the sizes of the table if there is one.
func (l sizeList) apply(source *keySource, plan compare.Plan) []compare.Size {
	switch len(l) {
	case 0:
		return nil
	case 1:
		source.n = l[0]
		return nil
	}
	plan.Sizes = converted(l, func(n count) compare.Size { return compare.Size{Count: int(n), Label: n.String()} })
	if source.file.Path == "" {
		source.n = count(plan.KeysWanted())
	}
	return plan.Sizes
}
