package measure

import "slices"

// A Series is what one contender scored, round by round.
type Series struct {
	Name   string
	Values []float64
}

// Exact returns the series of a figure that is counted, and so needs one round.
func Exact(name string, value float64) Series { return Series{name, []float64{value}} }

// Median returns the middle value, or 0 if there is none.
func (s Series) Median() float64 { return Quantile(s.Values, 0.5) }

// Spread returns half the interquartile range as a fraction of the median.
func (s Series) Spread() float64 {
	median := s.Median()
	if median == 0 {
		return 0
	}
	return (Quantile(s.Values, 0.75) - Quantile(s.Values, 0.25)) / 2 / median
}

// Over returns the median, over the rounds, of s's value divided by base's in
// the same round. It reports false if base scored 0 in every round.
func (s Series) Over(base Series) (float64, bool) {
	var ratios []float64
	for round := range min(len(s.Values), len(base.Values)) {
		if base.Values[round] != 0 {
			ratios = append(ratios, s.Values[round]/base.Values[round])
		}
	}
	return Quantile(ratios, 0.5), len(ratios) > 0
}

// RoundsBelow counts the rounds in which s scored less than other.
func (s Series) RoundsBelow(other Series) int {
	below := 0
	for round := range min(len(s.Values), len(other.Values)) {
		if s.Values[round] < other.Values[round] {
			below++
		}
	}
	return below
}

// Quantile returns the value below which the fraction q of values lie,
// interpolating between neighbours, or 0 if there are none.
func Quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	position := q * float64(len(sorted)-1)
	low := int(position)
	high := min(low+1, len(sorted)-1)
	return sorted[low] + (sorted[high]-sorted[low])*(position-float64(low))
}
