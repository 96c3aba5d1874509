package main

import (
	"context"
	"flag"

	"github.com/fpbtree/fpbtree/benchmarks/internal/compiletime"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var compileCommand = command{
	name:     "compile",
	summary:  "Measure the compile time that one more Map[K, V] adds, beside tidwall/btree's Map. Run it in benchmarks/.",
	examples: []string{"compile", "compile -types 8 -rounds 3"},
	setup: func(flags *flag.FlagSet) action {
		shared, types := measuringFlags(flags, 5), count(4)
		flags.Var(&types, "types", "`number` of map types to add to a package that has one")
		return func(ctx context.Context, env *environment) error {
			dir, err := env.scratch.dir()
			if err != nil {
				return err
			}
			return shared.publish(env, func(runner measure.Runner) (report.Report, error) {
				row, err := compiletime.Run(ctx, runner, dir, int(types))
				return report.Report{
					Title:    "fpbench compile",
					Settings: []report.Setting{{Name: "types", Value: types.String()}},
					Sections: []report.Section{{Rows: []report.Row{row}}},
				}, err
			})
		}
	},
}
