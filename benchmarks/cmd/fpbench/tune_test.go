package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTunePrintsATuningForEachKeyType(t *testing.T) {
	got := fpbench(t, "", "tune -n 200 -rounds 1")
	assert.Zero(t, got.status, got.stderr)
	assert.Equal(t, 3, strings.Count(got.stdout, "Tuning: index.Tuning{NodeLines: "))
}

func TestTuneUsesTheDistinctKeysOfAFile(t *testing.T) {
	for want, c := range map[string]struct{ file, flags string }{
		"2 uint64 keys":  {"1\n2\n2\n", ""},
		"1 int64 keys":   {"-1\n2\n", "-n 1"},
		"3 float64 keys": {"0.5\nNaN\n2\n", ""},
		"2 string keys":  {"a,1\na,2\n", "-columns all"},
	} {
		got := fpbench(t, c.file, "tune -rounds 1 -keys - "+c.flags)
		assert.Contains(t, got.stdout, want, got.stderr)
	}
}
