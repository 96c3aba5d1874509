package measure

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRoundsRotateAndKeepEachTrialsValues(t *testing.T) {
	var order string
	trial := func(name string, base float64) Trial {
		return Trial{name, func(round int) (Sample, error) {
			order += name
			return Sample{Value: base + float64(round), Answer: Answer(round)}, nil
		}}
	}
	series, err := Runner{Rounds: 4}.Run(t.Context(), "x", []Trial{trial("a", 10), trial("b", 20), trial("c", 30)})
	require.NoError(t, err)
	assert.Equal(t, "abc"+"bca"+"cab"+"abc", order)
	assert.Equal(t, []Series{
		{"a", []float64{10, 11, 12, 13}}, {"b", []float64{20, 21, 22, 23}}, {"c", []float64{30, 31, 32, 33}},
	}, series)
}

func TestDisagreementNamesBothContenders(t *testing.T) {
	right := Trial{"right", func(int) (Sample, error) { return Sample{Answer: 0}, nil }}
	wrong := Trial{"wrong", func(round int) (Sample, error) { return Sample{Answer: Answer(round / 2)}, nil }}
	_, err := Runner{Rounds: 5}.Run(t.Context(), "get", []Trial{right, wrong})
	require.ErrorIs(t, err, ErrDisagree)
	assert.EqualError(t, err, "get: round 3: answers differ: right gave 0x0, wrong gave 0x1")
}

func TestFailureAndCancellationStopTheRun(t *testing.T) {
	broken := errors.New("broken")
	_, err := Runner{Rounds: 2}.Run(t.Context(), "x", []Trial{{"a", func(int) (Sample, error) { return Sample{}, broken }}})
	require.ErrorIs(t, err, broken)

	ctx, cancel := context.WithCancel(t.Context())
	runs := 0
	_, err = Runner{Rounds: 9}.Run(ctx, "x", []Trial{{"a", func(int) (Sample, error) {
		runs++
		cancel()
		return Sample{}, nil
	}}})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, runs)
}

func TestAnswerDependsOnOrderAndOnZeros(t *testing.T) {
	assert.NotEqual(t, Answer(0).With(1).With(2), Answer(0).With(2).With(1))
	assert.NotEqual(t, Answer(0).With(0), Answer(0).With(0).With(0))
}

func TestSummaries(t *testing.T) {
	s := Series{Values: []float64{1000, 10, 12, 8, 9}}
	assert.Equal(t, 10.0, s.Median())
	assert.InDelta(t, 0.15, s.Spread(), 1e-12)
	assert.Equal(t, 2.5, Quantile([]float64{4, 1, 2, 3}, 0.5))
	assert.Zero(t, Series{}.Spread())

	// The machine slows down as the rounds go on; pairing sees through that.
	fast, slow := Series{Values: []float64{1, 10, 100}}, Series{Values: []float64{2, 9, 200}}
	ratio, ok := slow.Over(fast)
	assert.True(t, ok)
	assert.Equal(t, 2.0, ratio)
	assert.Equal(t, 2, fast.RoundsBelow(slow))
	_, ok = slow.Over(Exact("zero", 0))
	assert.False(t, ok)
}
