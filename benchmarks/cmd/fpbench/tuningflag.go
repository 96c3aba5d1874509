package main

import (
	"flag"
	"fmt"
	"strings"

	"github.com/fpbtree/fpbtree/index"
)

// setTuning sets fields by name, from a list such as "NodeLines=16,NoPrefetch".
func setTuning(t *index.Tuning, list string) error {
	fields, groupBytes := flag.NewFlagSet("", flag.ContinueOnError), byteSize(t.GroupBytes)
	fields.IntVar(&t.NodeLines, "nodelines", t.NodeLines, "")
	fields.Var(&groupBytes, "groupbytes", "")
	fields.Float64Var(&t.LoadFill, "loadfill", t.LoadFill, "")
	fields.BoolVar(&t.NoInterpolation, "nointerpolation", t.NoInterpolation, "")
	fields.BoolVar(&t.NoPrefixSkip, "noprefixskip", t.NoPrefixSkip, "")
	fields.BoolVar(&t.NoPrefetch, "noprefetch", t.NoPrefetch, "")
	for item := range strings.SplitSeq(list, ",") {
		name, value, hasValue := strings.Cut(strings.TrimSpace(item), "=")
		if !hasValue {
			value = "true"
		}
		if fields.Set(strings.ToLower(name), value) != nil {
			return fmt.Errorf("cannot set %q: want some of the fields of %+v", item, index.Tuning{})
		}
	}
	t.GroupBytes = int(groupBytes)
	return nil
}
