package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCacheReplaysAFile(t *testing.T) {
	for _, trace := range []string{"1\n2\n1\n1\n", "/a\n/b\n/a\n/a\n", "-1\n2\n-1\n-1\n"} {
		got := fpbench(t, trace, "cache -keys - -capacity 2 -rounds 1 -format bench")
		assert.Contains(t, got.stdout, "BenchmarkHit-ratio/settled/impl=cache 1 50 %hits", got.stderr)
	}
}

func TestCacheReplaysAMovingWindow(t *testing.T) {
	got := fpbench(t, "", "cache -window 50 -scale 0.002 -rounds 1")
	assert.Contains(t, got.stdout, "caches of 100 entries", got.stderr)
	assert.Contains(t, got.stdout, "hit-ratio/every-100")
	assert.Contains(t, fpbench(t, "1\n", "cache -window 50 -keys -").stderr, "choose one")
}

func TestCacheRunsEveryWorkload(t *testing.T) {
	got := fpbench(t, "", "cache -workloads all -scale 0.0002 -rounds 1")
	assert.Zero(t, got.status, got.stderr)
	for _, row := range []string{
		"hit-ratio/settled", "hit/key=string", "ristretto-scan", "churn/cache+disk/file", "hit/key=string+ttl", "otter",
		"set/new", "set/overwrite", "set/evicting", "set/one-key", "load/miss", "B/entry", "large-value/dropped", "stride/cache",
	} {
		assert.Contains(t, got.stdout, row)
	}
}
