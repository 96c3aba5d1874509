package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"

	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keyfile"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
)

var tuneCommand = command{
	name:    "tune",
	summary: "Sweep node and group sizes, set the automatic choice against the best, and print the Tuning to paste.",
	examples: []string{
		"tune",
		"tune -n 10M -generate uint64",
		"tune -keys ids.txt.gz",
	},
	setup: setUpTune,
}

const defaultTuneKeys = 1_000_000

var tunedTypes = []string{contender.Uint32.Name, contender.Uint64.Name, contender.String.Name}

func setUpTune(flags *flag.FlagSet) action {
	shared, file := measuringFlags(flags, 5), keyfile.Flags(flags)
	var n count
	var generate []string
	flags.Var(&n, "n", "`number` of keys (default 1M, or all of a file's)")
	listFlag(flags, "generate", "the keys to generate: all, or a `list` from:"+wrapped(tunedTypes)+"(default all)", &generate)

	return func(ctx context.Context, env *environment) error {
		types, err := pick("-generate", generate, tunedTypes, tunedTypes)
		if err != nil {
			return err
		}
		if len(generate) > 0 && file.Path != "" {
			return usagef("-generate and -keys each say where the keys come from: give one")
		}
		keys, err := loadKeyFile(file, env)
		if err != nil {
			return err
		}
		return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
			result := report.Report{Title: "fpbench tune", Settings: []report.Setting{{Name: "line-bytes", Value: fmt.Sprint(arch.LineSize())}}}
			t := tuner{runner: runner, seed: shared.seed, n: int(n)}
			if keys != nil {
				section, err := t.file(ctx, keys)
				result.Title, result.Sections = result.Title+": "+keys.Name, []report.Section{section}
				return result, err
			}
			for _, keyType := range types {
				section, err := t.generated(ctx, keyType)
				if err != nil {
					return result, err
				}
				result.Sections = append(result.Sections, section)
			}
			return result, nil
		})
	}
}

type tuner struct {
	runner measure.Runner
	seed   uint64
	n      int // 0: the default
}

func (t tuner) generated(ctx context.Context, keyType string) (report.Section, error) {
	n := cmp.Or(t.n, defaultTuneKeys)
	switch keyType {
	case contender.Uint32.Name:
		return tune.Run(ctx, t.runner, contender.Uint32, keygen.Ints[uint32](keygen.Random, n, t.seed), t.seed)
	case contender.Uint64.Name:
		return tune.Run(ctx, t.runner, contender.Uint64, keygen.Ints[uint64](keygen.Random, n, t.seed), t.seed)
	default:
		return tune.Run(ctx, t.runner, contender.String, keygen.Paths(n, t.seed), t.seed)
	}
}

// file tunes for a sample of the distinct keys. Several columns become one
// string, which is how the map stores them.
func (t tuner) file(ctx context.Context, keys *keyfile.Keys) (report.Section, error) {
	chosen := keygen.Shuffled(keys.Distinct(), t.seed)
	if t.n > len(chosen) {
		return report.Section{}, usagef("-n is %v, but %s has only %d distinct keys", count(t.n), keys.Name, len(chosen))
	}
	chosen = chosen[:cmp.Or(t.n, len(chosen))]
	switch column := keys.Columns[0]; {
	case len(keys.Columns) > 1 || column.Type == keyfile.String:
		return tune.Run(ctx, t.runner, contender.String, picked(keys.Joined(), chosen), t.seed)
	case column.Type == keyfile.Uint:
		return tune.Run(ctx, t.runner, contender.Uint64, picked(column.Uints, chosen), t.seed)
	case column.Type == keyfile.Int:
		return tune.Run(ctx, t.runner, contender.Int64, picked(column.Ints, chosen), t.seed)
	default:
		return tune.Run(ctx, t.runner, contender.Float64, picked(column.Floats, chosen), t.seed)
	}
}
