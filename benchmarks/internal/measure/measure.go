// Package measure runs contenders against each other in interleaved rounds and
// summarises what they scored.
//
// A shared machine drifts by more than many of the differences worth knowing.
// So each round runs every contender once, the order rotates from round to
// round, and contenders are compared within a round before rounds are combined.
package measure

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrDisagree reports that two contenders answered the same round differently.
var ErrDisagree = errors.New("answers differ")

// An Answer condenses everything that a contender returned in one round.
type Answer uint64

// With folds v into the answer. The order of the calls matters.
func (a Answer) With(v uint64) Answer { return a*0x9E3779B97F4A7C15 + Answer(v) + 1 }

// A Sample is one contender's result in one round.
type Sample struct {
	Value  float64
	Answer Answer // left zero by all contenders where there is nothing to compare
}

// Time runs work, which performs ops operations, and returns the nanoseconds for each.
func Time(ops int, work func() Answer) Sample {
	start := time.Now()
	answer := work()
	return Sample{Value: float64(time.Since(start)) / float64(max(ops, 1)), Answer: answer}
}

// A Trial is one contender's part in an experiment. Given the same round, all
// the trials of an experiment must do the same work.
type Trial struct {
	Name string
	Run  func(round int) (Sample, error)
}

// A Runner runs experiments.
type Runner struct {
	Rounds   int
	Progress *Progress // may be nil
}

// Run returns one Series for each trial, in the order given. It stops at the
// first failure or disagreement, and between trials once ctx is done.
func (r Runner) Run(ctx context.Context, experiment string, trials []Trial) ([]Series, error) {
	series := make([]Series, len(trials))
	for i, trial := range trials {
		series[i].Name = trial.Name
	}
	for round := range r.Rounds {
		var expected Answer
		for turn := range trials {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			i := (round + turn) % len(trials)
			name := trials[i].Name
			r.Progress.Show("%s: round %d of %d: %s", experiment, round+1, r.Rounds, name)
			sample, err := trials[i].Run(round)
			if err != nil {
				return nil, fmt.Errorf("%s: %s: %w", experiment, name, err)
			}
			if turn == 0 {
				expected = sample.Answer
			} else if sample.Answer != expected {
				return nil, fmt.Errorf("%s: round %d: %w: %s gave %#x, %s gave %#x", experiment, round+1,
					ErrDisagree, trials[round%len(trials)].Name, expected, name, sample.Answer)
			}
			series[i].Values = append(series[i].Values, sample.Value)
		}
	}
	return series, nil
}
