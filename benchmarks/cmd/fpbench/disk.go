package main

import (
	"context"
	"flag"
	"fmt"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/disk"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var diskCommand = command{
	name:     "disk",
	summary:  "Measure a spilled map against pebble, with their files dropped from the page cache. It needs Linux.",
	examples: []string{"disk", "disk -n 2M -budget 16MiB -workloads get,scan -spell 200ms"},
	setup: func(flags *flag.FlagSet) action {
		shared, n, budget := measuringFlags(flags, 3), count(16_000_000), byteSize(128<<20)
		var asked []disk.Workload
		flags.Var(&n, "n", "`number` of entries, of 120 bytes each")
		flags.Var(&budget, "budget", "the `size` of the map's budget and of pebble's cache")
		spell := flags.Duration("spell", time.Second, "how long a store runs after the files are dropped")
		listFlag(flags, "workloads", "all, or a `list` from:"+wrapped(disk.Workloads)+"(default all)", &asked)
		return func(ctx context.Context, env *environment) error {
			workloads, err := pick("-workloads", asked, disk.Workloads, disk.Workloads)
			if err != nil {
				return err
			}
			if budget == 0 || *spell <= 0 {
				return usagef("-budget and -spell must be above 0")
			}
			return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
				plan := disk.Plan{Entries: int(n), Budget: int64(budget), Spell: *spell, Workloads: workloads, Seed: shared.seed, Dir: env.dir}
				section, err := disk.Run(ctx, runner, plan)
				title := fmt.Sprintf("fpbench disk: %v entries under %v, in spells of %v", n, budget, *spell)
				return report.Report{Title: title, Sections: []report.Section{section}}, err
			})
		}
	},
}
