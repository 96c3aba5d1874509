package main

import (
	"context"
	"flag"
	"fmt"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/durable"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var fileCommand = command{
	name:     "file",
	summary:  "Measure a map in a file against pebble and bbolt, and transactions. It needs Linux.",
	examples: []string{"file", "file -n 2M -budget 16MiB -workloads recover,synced-32 -spell 200ms"},
	setup: func(flags *flag.FlagSet) action {
		shared, n, budget := measuringFlags(flags, 3), count(5_000_000), byteSize(64<<20)
		var asked []durable.Workload
		flags.Var(&n, "n", "`number` of entries, of 200 bytes each")
		flags.Var(&budget, "budget", "the `size` of the map's budget and of pebble's cache")
		spell := flags.Duration("spell", time.Second, "how long a store runs in one turn; sustained writing takes several")
		listFlag(flags, "workloads", "all, or a `list` from:"+wrapped(durable.Workloads)+"(default all)", &asked)
		return func(ctx context.Context, env *environment) error {
			workloads, err := pick("-workloads", asked, durable.Workloads, durable.Workloads)
			if err != nil {
				return err
			}
			if budget == 0 || *spell <= 0 {
				return usagef("-budget and -spell must be above 0")
			}
			return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
				plan := durable.Plan{Entries: int(n), Budget: int64(budget), Spell: *spell, Workloads: workloads, Seed: shared.seed, Dir: env.dir}
				section, err := durable.Run(ctx, runner, plan)
				title := fmt.Sprintf("fpbench file: %v entries under %v, in spells of %v", n, budget, *spell)
				return report.Report{Title: title, Sections: []report.Section{section}}, err
			})
		}
	},
}
