package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// measuring holds the flags of every command that measures and reports.
type measuring struct {
	rounds     count
	seed       uint64
	format     report.Format
	chart      string
	cpuProfile string
}

func measuringFlags(flags *flag.FlagSet, rounds count) *measuring {
	m := &measuring{rounds: rounds, format: report.Table}
	flags.Var(&m.rounds, "rounds", "`number` of interleaved rounds")
	flags.Uint64Var(&m.seed, "seed", 1, "seed of every random choice")
	flags.Var(&m.format, "format", "`name` of the output format: table, json, or bench for benchstat")
	chartFlag(flags, &m.chart)
	flags.StringVar(&m.cpuProfile, "cpuprofile", "", "write a CPU profile to `file`")
	return m
}

func chartFlag(flags *flag.FlagSet, chart *string) {
	flags.Func("chart", "also draw the results in `file`, which ends in .svg or .png", func(path string) error {
		*chart = path
		return report.CheckChartPath(path)
	})
}

// publish runs the experiments and writes their report as the flags ask, with
// the machine, the rounds and the seed added to its settings.
func (m *measuring) publish(env *environment, experiments func(measure.Runner) (report.Report, error)) error {
	stopProfile, err := startProfile(m.cpuProfile)
	if err != nil {
		return err
	}
	progress := measure.NewProgress(env.stderr)
	result, err := experiments(measure.Runner{Rounds: int(m.rounds), Progress: progress})
	progress.Clear()
	if err := errors.Join(err, stopProfile()); err != nil {
		return err
	}
	result.Settings = slices.Concat(report.Machine(), result.Settings, []report.Setting{
		{Name: "rounds", Value: m.rounds.String()},
		{Name: "seed", Value: fmt.Sprint(m.seed)},
	})
	if err := result.Write(env.stdout, m.format); err != nil || m.chart == "" {
		return err
	}
	return result.WriteChart(m.chart)
}

func startProfile(path string) (stop func() error, err error) {
	if path == "" {
		return func() error { return nil }, nil
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("-cpuprofile: %w", err)
	}
	if err := pprof.StartCPUProfile(file); err != nil {
		return nil, errors.Join(fmt.Errorf("-cpuprofile: %w", err), file.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}, nil
}
