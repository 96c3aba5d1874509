package main

import (
	"context"
	"flag"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var compareCommand = command{
	name:     "compare",
	summary:  "Measure this map beside its peers.",
	examples: []string{"compare"},
	setup: func(flags *flag.FlagSet) action {
		shared := measuringFlags(flags, 5)
		return func(_ context.Context, env *environment) error {
			return shared.publish(env, func(measure.Runner) (report.Report, error) {
				return report.Report{Title: "fpbench compare"}, nil
			})
		}
	},
}
