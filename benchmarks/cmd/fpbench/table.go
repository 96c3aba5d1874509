package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/table"
)

var tableCommand = command{
	name:    "table",
	summary: "Time twelve kinds of entry in ten patterns of use, against tidwall's BTreeG.",
	examples: []string{
		"table",
		"table -sizes 1M -rounds 3 -chart table.png",
		"table -entries time,path-ptr -patterns streams,window -ns -cpuprofile cpu.out",
	},
	setup: setUpTable,
}

func setUpTable(flags *flag.FlagSet) action {
	var plan table.Plan
	sizes, rounds := sizeList{1000, 100_000}, count(5)
	flags.Var(&sizes, "sizes", "a `list` of numbers of keys; each gets a table")
	flags.Var(&rounds, "rounds", "`number` of interleaved rounds")
	listFlag(flags, "entries", "all, or a `list` from:"+wrapped(table.EntryNames())+"(default all but the last two)", &plan.Entries)
	listFlag(flags, "patterns", "all, or a `list` from:"+wrapped(table.Patterns)+"(default all)", &plan.Patterns)
	flags.Uint64Var(&plan.Seed, "seed", 1, "seed of every random choice")
	flags.BoolVar(&plan.Hints, "hints", false, "tidwall appends with Load, and has a path hint for each stream, in place of plain Set")
	times := flags.Bool("ns", false, "also show the nanoseconds for an operation: ours/tidwall's")
	profile := flags.String("cpuprofile", "", "write a CPU profile to `file`")

	var chart string
	chartFlag(flags, &chart)
	return func(ctx context.Context, env *environment) (err error) {
		if plan.Entries, err = pick("-entries", plan.Entries, table.EntryNames(), nil); err != nil {
			return err
		}
		if plan.Patterns, err = pick("-patterns", plan.Patterns, table.Patterns, table.Patterns); err != nil {
			return err
		}
		stopProfile, err := startProfile(*profile)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stopProfile()) }()
		writes := "plain Set"
		if plan.Hints {
			writes = "Load and path hints"
		}
		runner := measure.Runner{Rounds: int(rounds), Progress: measure.NewProgress(env.stderr)}
		var heatmaps []report.Heatmap
		for _, size := range sizes {
			plan.Size = int(size)
			result, err := table.Run(ctx, runner, plan)
			runner.Progress.Clear()
			if err != nil {
				return err
			}
			fmt.Fprintf(env.stdout, "%v keys: speed as a multiple of tidwall's with %s, the median of %v paired rounds\n", size, writes, rounds)
			if err := result.Write(env.stdout, *times); err != nil {
				return err
			}
			fmt.Fprintln(env.stdout)
			heatmaps = append(heatmaps, result.Heatmap(fmt.Sprintf("%v keys", size)))
		}
		if chart == "" {
			return nil
		}
		heading := report.Report{Title: "Speed as a multiple of tidwall/btree's with " + writes, Settings: report.Machine()}
		return heading.WriteHeatmaps(chart, heatmaps)
	}
}
