package main

import (
	"cmp"
	"context"
	"flag"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keyfile"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/replay"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var cacheCommand = command{
	name:    "cache",
	summary: "Replay a trace through index/cache, or time it beside ristretto and otter.",
	examples: []string{
		"cache",
		"cache -keys trace.txt.gz -capacity 5k",
		"cache -window 1000 -capacity 2000",
		"cache -keys access.csv -columns url",
		"cache -workloads hit,invalidate",
		"cache -workloads set,load,heap",
	},
	setup: setUpCache,
}

type cacheWorkload string

const replayTrace cacheWorkload = "replay"

var cacheWorkloads = []cacheWorkload{replayTrace, "hit", "set", "load", "heap", "invalidate"}

// generatedWorkloads are those that make their own keys.
var generatedWorkloads = map[cacheWorkload]func(context.Context, replay.Config) (report.Section, error){
	"hit":        replay.Hits,
	"set":        replay.Sets,
	"load":       replay.Loads,
	"heap":       replay.Heap,
	"invalidate": replay.Invalidation,
}

func setUpCache(flags *flag.FlagSet) action {
	shared, size, file := measuringFlags(flags, 3), scaleFlag(flags), keyfile.Flags(flags)
	var capacity, window count
	var asked []cacheWorkload
	flags.Var(&capacity, "capacity", "`number` of entries that the replay's caches hold (default a tenth of the distinct keys, or twice -window)")
	flags.Var(&window, "window", "replay reads of a moving window of this `number` of keys")
	listFlag(flags, "workloads", "all, or a `list` from:"+wrapped(cacheWorkloads)+"(default replay, of -keys or -window or else of a Zipf trace)", &asked)

	return func(ctx context.Context, env *environment) error {
		workloads, err := pick("-workloads", asked, cacheWorkloads, []cacheWorkload{replayTrace})
		if err != nil {
			return err
		}
		if (file.Path != "" || capacity > 0 || window > 0) && !slices.Contains(workloads, replayTrace) {
			return usagef("-keys, -window and -capacity are for the replay: add it to -workloads")
		}
		if file.Path != "" && window > 0 {
			return usagef("-keys and -window each give the replay its trace: choose one")
		}
		trace, err := loadKeyFile(file, env)
		if err != nil {
			return err
		}
		return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
			result := report.Report{Title: "fpbench cache", Settings: size.settings()}
			if trace != nil {
				result.Title += ": " + trace.Name
			}
			config := replay.Config{Runner: runner, Scale: float64(*size), Seed: shared.seed, Dir: env.dir}
			for _, workload := range workloads {
				section, err := workload.run(ctx, config, trace, int(capacity), int(window))
				if err != nil {
					return result, err
				}
				result.Sections = append(result.Sections, section)
			}
			return result, nil
		})
	}
}

func (w cacheWorkload) run(ctx context.Context, config replay.Config, trace *keyfile.Keys, capacity, window int) (report.Section, error) {
	switch {
	case w != replayTrace:
		return generatedWorkloads[w](ctx, config)
	case window > 0:
		return replay.Trace(ctx, config, replay.MovingWindowTrace(config, window), cmp.Or(capacity, 2*window))
	case trace == nil:
		return replay.Trace(ctx, config, replay.ZipfTrace(config), capacity)
	case trace.Type() == keyfile.String:
		return replay.Trace(ctx, config, trace.Strings, capacity)
	default:
		return replay.Trace(ctx, config, trace.Words, capacity)
	}
}
