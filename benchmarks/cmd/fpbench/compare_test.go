package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const quickCompare = "compare -ops 200 -rounds 2 -workloads set,get,scan,delete "

func TestCompareOnEveryGeneratedType(t *testing.T) {
	for _, keyType := range []string{"uint32", "uint64", "string", "bytes", "uuid"} {
		got := fpbench(t, "", quickCompare+"-n 500 -generate "+keyType)
		require.Zero(t, got.status, got.stderr)
		assert.Contains(t, got.stdout, "500 "+keyType+" keys")
		assert.Regexp(t, `\n  get +fpbtree .*\n +tidwall .*× +[0-2]/2\n +google `, got.stdout)
		assert.Empty(t, got.stderr)
	}
}

func TestCompareOnKeyFiles(t *testing.T) {
	for _, c := range []struct{ input, flags, want string }{
		{"3\n1\n2\n3\n", "", "3 uint64 keys, from standard input"},
		{"3\n1\n2\n4\n", "-n 2", "2 uint64 keys"},
		{"3\n-1\n2\n", "-budget 1MiB", "3 int64 keys"},
		{"0.5\nNaN\n-2.5\n", "-type float64", "2 float64 keys"},
		{"pear\napple\nfig\n", "-skip 0", "3 string keys"},
		{"a,1\nb,2\na,-3\n", "-columns all -skip 0", "3 string keys"},
	} {
		got := fpbench(t, c.input, quickCompare+"-keys - "+c.flags)
		require.Zero(t, got.status, got.stderr)
		assert.Contains(t, got.stdout, c.want)
	}
}

func TestCompareWritesEachFormat(t *testing.T) {
	dir := t.TempDir()
	chart, profile := filepath.Join(dir, "chart.svg"), filepath.Join(dir, "cpu.prof")
	got := fpbench(t, "", quickCompare+"-n 300 -dist dense,zipf -contenders tidwall:8,fpbtree -tuning nodelines=8,NoPrefetch -format json",
		"-chart", chart, "-cpuprofile", profile)
	require.Zero(t, got.status, got.stderr)
	assert.True(t, json.Valid([]byte(got.stdout)))
	assert.Regexp(t, `"tuning": ".*NodeLines:8.*NoPrefetch:true`, got.stdout)
	assert.Regexp(t, `"name": "get/dist=zipf",[^{]*\{\s*"name": "tidwall:8"`, got.stdout)
	assert.FileExists(t, profile)
	drawn, err := os.ReadFile(chart)
	require.NoError(t, err)
	assert.Contains(t, string(drawn), "get/dist=zipf")

	got = fpbench(t, "", quickCompare+"-n 300 -format bench")
	assert.Equal(t, 2, strings.Count(got.stdout, "\nBenchmarkGet/impl=fpbtree 1 "))
}

func TestCompareNamesEachMistake(t *testing.T) {
	for flags, want := range map[string]string{
		"-n 0":                        "whole number",
		"-n 5,5":                      "named twice",
		"-keys - -n 1,5":              "only 2 distinct keys",
		"-rounds -1":                  "whole number",
		"-workloads get,fetch":        `-workloads has no "fetch"`,
		"-contenders fpbtree,btree":   `unknown contender "btree"`,
		"-contenders google,google":   "named twice",
		"-contenders tidwall:1":       "from 2 to",
		"-contenders builtin:8":       "has no degree",
		"-contenders bbolt":           "only under a budget",
		"-budget lots":                "32MiB",
		"-budget 1":                   "MemoryBudget",
		"-tuning Width=3":             `cannot set "Width=3"`,
		"-tuning NodeLines":           `cannot set "NodeLines"`,
		"-tuning LoadFill=0.1":        "LoadFill",
		"-dist lumpy":                 `unknown distribution "lumpy"`,
		"-dist zipf,zipf":             "named twice",
		"-generate int":               `unknown type "int"`,
		"-generate string -dist zipf": "spreads integers",
		"-keys - -dist zipf":          "cannot go with -keys",
		"-keys - -n 5":                "only 2 distinct keys",
		"-type string":                "name one with -keys",
		"-format xml":                 "want table, json or bench",
		"-chart out.gif":              ".svg or .png",
		"ids.txt":                     `unexpected argument "ids.txt"`,
	} {
		got := fpbench(t, "1\n2\n", "compare -ops 1 -n 1 "+flags)
		assert.Equal(t, exitUsage, got.status, flags)
		assert.Contains(t, got.stderr, want, flags)
		assert.Empty(t, got.stdout, flags)
	}
}

func TestCompareReportsAKeyThatTheMapRefuses(t *testing.T) {
	for _, workload := range []string{"set", "load", "get"} {
		got := fpbench(t, "a\n"+strings.Repeat("k", 40_000)+"\n", "compare -keys - -skip 0 -ops 1 -workloads "+workload)
		assert.Equal(t, exitFailed, got.status)
		assert.Contains(t, got.stderr, "40000")
	}
}

func TestCompareBySize(t *testing.T) {
	chart := filepath.Join(t.TempDir(), "sizes.svg")
	for _, source := range []string{"", "-generate words", "-keys -"} {
		got := fpbench(t, "1\n2\n3\n4\n5\n", quickCompare+"-n 2,5 "+source, "-chart", chart)
		require.Zero(t, got.status, got.stderr)
		assert.Regexp(t, `unit +n=2 +n=5\n  set +tidwall +ns/op .*× .* / .*× .* / `, got.stdout)
		drawn, err := os.ReadFile(chart)
		require.NoError(t, err)
		assert.Contains(t, string(drawn), "5 keys")
	}
}
