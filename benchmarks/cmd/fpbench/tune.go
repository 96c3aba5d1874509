package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keyfile"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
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

var tunedTypes = []string{contender.Uint32.Name, contender.Uint64.Name, contender.String.Name}

func setUpTune(flags *flag.FlagSet) action {
	shared, source := measuringFlags(flags, 5), keySource{file: keyfile.Flags(flags)}
	var generate []string
	flags.Var(&source.n, "n", "`number` of keys (default 1M, or all of a file's)")
	listFlag(flags, "generate", "the keys to generate: all, or a `list` from:"+wrapped(tunedTypes)+"(default all)", &generate)

	return func(ctx context.Context, env *environment) error {
		types, err := pick("-generate", generate, tunedTypes, tunedTypes)
		if err != nil {
			return err
		}
		if source.file.Path != "" {
			if len(generate) > 0 {
				return usagef("-generate and -keys each say where the keys come from: give one")
			}
			types = []string{""}
		}
		var keySets []keySet
		for _, keyType := range types {
			source.generated = keyType
			sets, err := source.keySets(env, shared.seed)
			if err != nil {
				return err
			}
			keySets = append(keySets, sets...)
		}
		return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
			result := report.Report{Title: "fpbench tune", Settings: []report.Setting{{Name: "line-bytes", Value: fmt.Sprint(arch.LineSize())}}}
			for _, keys := range keySets {
				section, err := keys.tune(ctx, runner, shared.seed)
				if err != nil {
					return result, err
				}
				section.Title = keys.description
				result.Sections = append(result.Sections, section)
			}
			return result, nil
		})
	}
}
