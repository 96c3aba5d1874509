package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/fpbtree/fpbtree/benchmarks/internal/compare"
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

var compareCommand = command{
	name:    "compare",
	summary: "Measure this map beside tidwall/btree, google/btree and the built-in map, or under a budget beside bbolt and pebble.",
	examples: []string{
		"compare",
		"compare -n 10,1k,100k,10M -chart sizes.svg",
		"compare -keys ids.txt.gz -workloads get,scan,memory -chart ids.png",
		"compare -keys sales.csv -columns county,city,locality",
		"compare -n 10M -workloads get,get-many -contenders fpbtree,tidwall",
		"compare -dist dense,clustered,zipf -workloads get",
		"compare -generate string -format bench > new.txt",
		"compare -n 20M -budget 32MiB",
	},
	setup: setUpCompare,
}

const defaultOps = 500_000

func setUpCompare(flags *flag.FlagSet) action {
	shared := measuringFlags(flags, 5)
	source := keySourceFlags(flags)
	var plan compare.Plan
	ops, budget := count(defaultOps), byteSize(0)
	flags.Var(&ops, "ops", "`number` of lookups in a round; costlier operations are a fraction of it")
	flags.Var(&budget, "budget", "the map's memory budget: a `size` such as 32MiB (default none)")
	flags.Func("tuning", "fields of index.Tuning: a `list` such as NodeLines=16,GroupBytes=32KiB,NoPrefetch",
		func(list string) error { return setTuning(&plan.Tuning, list) })
	listFlag(flags, "workloads", "all, or a `list` from:"+wrapped(compare.WorkloadNames())+"(default: those that suit the budget and are quick)", &plan.Workloads)
	listFlag(flags, "contenders", "a `list`, whose first is compared with the rest, from:"+wrapped(contender.Names)+
		"tidwall:64 or google:16 sets a degree (default: this map and its peers)", &plan.Contenders)

	return func(ctx context.Context, env *environment) (err error) {
		if plan.Workloads, err = pick("-workloads", plan.Workloads, compare.WorkloadNames(), nil); err != nil {
			return err
		}
		plan.Ops, plan.Seed, plan.Budget, plan.Dir = int(ops), shared.seed, int64(budget), env.dir
		if err := plan.Validate(); err != nil {
			return usageError{err}
		}
		plan.Sizes = source.chooseSizes(plan)
		keySets, err := source.keySets(env, shared.seed)
		if err != nil {
			return err
		}
		return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
			result := report.Report{Title: "fpbench compare", Settings: planSettings(plan)}
			for _, keys := range keySets {
				section, err := keys.compare(ctx, runner, plan)
				if errors.Is(err, compare.ErrTooFewKeys) {
					return result, usagef("-n: %w", err)
				} else if err != nil {
					return result, err
				}
				if len(plan.Sizes) > 0 {
					keys.description = "samples of " + keys.description
				}
				if len(keySets) == 1 {
					result.Title += ": " + keys.description
				} else {
					section.Title = keys.description
				}
				for i := range section.Rows {
					section.Rows[i].Name += keys.rowSuffix
				}
				result.Sections = append(result.Sections, section)
			}
			return result, nil
		})
	}
}

func planSettings(plan compare.Plan) []report.Setting {
	settings := []report.Setting{
		{Name: "ops", Value: count(plan.Ops).String()},
		{Name: "peer-degree", Value: fmt.Sprint(contender.DefaultDegree)},
	}
	if plan.Budget != 0 {
		settings = append(settings, report.Setting{Name: "budget", Value: byteSize(plan.Budget).String()})
	}
	if plan.Tuning != (index.Tuning{}) {
		settings = append(settings, report.Setting{Name: "tuning", Value: fmt.Sprintf("%+v", plan.Tuning)})
	}
	return settings
}

// listFlag declares a flag that takes names with commas between them.
func listFlag[T ~string](flags *flag.FlagSet, name, usage string, list *[]T) {
	flags.Func(name, usage, func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			item := T(strings.TrimSpace(item))
			if slices.Contains(*list, item) {
				return fmt.Errorf("%q is named twice", item)
			}
			*list = append(*list, item)
		}
		return nil
	})
}

// wrapped sets names on lines of their own in a flag's usage.
func wrapped[T ~string](names []T) string {
	const namesPerLine = 7
	var text strings.Builder
	for line := range slices.Chunk(names, namesPerLine) {
		text.WriteString("\n ")
		for _, name := range line {
			text.WriteString(" " + string(name))
		}
	}
	return text.String() + "\n"
}
