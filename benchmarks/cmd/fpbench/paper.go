package main

import (
	"context"
	"errors"
	"flag"
	"slices"
	"strconv"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/paper"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var paperCommand = command{
	name:    "paper",
	summary: "Repeat the published experiments, with our figures beside theirs.",
	examples: []string{
		"paper",
		"paper -scale 0.1 -rounds 3",
		"paper -parts knots,columns -chart paper.svg",
	},
	setup: func(flags *flag.FlagSet) action {
		shared, size := measuringFlags(flags, 5), scaleFlag(flags)
		var parts []paper.Part
		listFlag(flags, "parts", "all, or a `list` from:"+wrapped(paper.Parts)+"(default all)", &parts)
		return func(ctx context.Context, env *environment) error {
			chosen, err := pick("-parts", parts, paper.Parts, paper.Parts)
			if err != nil {
				return err
			}
			return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
				result := report.Report{Title: "fpbench paper", Settings: size.settings()}
				for _, part := range chosen {
					section, err := paper.Run(ctx, part, paper.Config{Runner: runner, Scale: float64(*size), Seed: shared.seed, Dir: env.dir})
					if err != nil {
						return result, err
					}
					result.Sections = append(result.Sections, section)
				}
				return result, nil
			})
		}
	},
}

// pick returns the known names that a list flag asked for, each once: all of
// them for "all", and usual if it was not given.
func pick[T ~string](flagName string, asked, known, usual []T) ([]T, error) {
	for _, name := range asked {
		if name != "all" && !slices.Contains(known, name) {
			return nil, usagef("%s has no %q: want all, or some of %v", flagName, name, known)
		}
	}
	if len(asked) == 0 {
		return usual, nil
	}
	return slices.DeleteFunc(slices.Clone(known), func(name T) bool {
		return !slices.Contains(asked, name) && !slices.Contains(asked, "all")
	}), nil
}

// A scale is a flag that multiplies the sizes of experiments.
type scale float64

func scaleFlag(flags *flag.FlagSet) *scale {
	s := scale(1)
	flags.Var(&s, "scale", "multiply the numbers of generated keys and operations by this `factor`")
	return &s
}

func (s scale) String() string { return strconv.FormatFloat(float64(s), 'g', -1, 64) }

func (s *scale) Set(text string) error {
	factor, err := strconv.ParseFloat(text, 64)
	if inRange := factor > 0 && factor <= 10; err != nil || !inRange {
		return errors.New("want a number above 0 and at most 10, such as 0.1")
	}
	*s = scale(factor)
	return nil
}

func (s scale) settings() []report.Setting {
	return []report.Setting{{Name: "scale", Value: s.String()}}
}
