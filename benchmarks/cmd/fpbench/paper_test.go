package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPaperCreditsEachSourceAtTheSmallestScale(t *testing.T) {
	got := fpbench(t, "", "paper -scale 1e-9 -rounds 1")
	assert.Zero(t, got.status, got.stderr)
	for _, want := range []string{"SIGMOD 2002", "libSQL", "van de Meent", "published"} {
		assert.Contains(t, got.stdout, want)
	}
	assert.NotRegexp(t, `NaN|Inf\b`, got.stdout)
}

func TestPaperRunsOnlyTheChosenParts(t *testing.T) {
	got := fpbench(t, "", "paper -scale 0.001 -rounds 1 -parts knots -format bench")
	assert.Contains(t, got.stdout, "BenchmarkHit/dist=dense/impl=interpolation 1 ")
	assert.NotContains(t, got.stdout, "disk-first")
}
