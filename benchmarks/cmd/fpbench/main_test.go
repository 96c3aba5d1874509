package main

import (
	"context"
	"flag"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type outcome struct {
	status         int
	stdout, stderr string
}

// fpbench runs a command line, which is split at spaces; further arguments are taken whole.
func fpbench(t *testing.T, stdin, line string, more ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(t.Context(), append(strings.Fields(line), more...), strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestHelpShowsExamplesThatParse(t *testing.T) {
	overview := fpbench(t, "", "-h")
	assert.Zero(t, overview.status)
	for _, c := range commands {
		assert.Contains(t, overview.stdout, c.summary)
		help := fpbench(t, "", c.name+" -h")
		assert.Zero(t, help.status)
		for _, example := range c.examples {
			assert.Contains(t, help.stdout, "fpbench "+example)
			flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
			c.setup(flags)
			assert.NoError(t, flags.Parse(strings.Fields(example)[1:]), example)
		}
	}
}

func TestPaperCreditsEachSourceAtTheSmallestScale(t *testing.T) {
	got := fpbench(t, "", "paper -scale 1e-9 -rounds 1")
	assert.Regexp(t, "(?s)SIGMOD 2002.*libSQL.*van de Meent", got.stdout, got.stderr)
	assert.NotRegexp(t, `NaN|Inf\b`, got.stdout)
}

func TestNoCommandOrAnUnknownOne(t *testing.T) {
	for _, line := range []string{"", "race"} {
		got := fpbench(t, "", line)
		assert.Equal(t, exitUsage, got.status)
		assert.Contains(t, got.stderr, "Commands:")
		assert.Empty(t, got.stdout)
	}
}

// stalledInput is a terminal at which somebody presses Ctrl-C and types nothing.
type stalledInput struct {
	interrupt func()
	released  <-chan struct{}
}

func (s stalledInput) Read([]byte) (int, error) {
	s.interrupt()
	<-s.released
	return 0, io.EOF
}

func TestInterruptEndsABlockedCommandAndRemovesItsFiles(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	ctx, interrupt := context.WithCancel(t.Context())
	var stderr strings.Builder
	status := run(ctx, strings.Fields("compare -budget 1MiB -keys -"), stalledInput{interrupt, t.Context().Done()}, io.Discard, &stderr)
	assert.Equal(t, exitInterrupted, status)
	assert.Contains(t, stderr.String(), "interrupted")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestQuantities(t *testing.T) {
	for text, want := range map[string]count{"7": 7, "10k": 10_000, "1.1M": 1_100_000, "20m": 20_000_000, "4.1M": 4_100_000} {
		var got count
		require.NoError(t, got.Set(text))
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "0", "-1", "1.5", "3G", "k", "NaN", "Inf", "1MiB"} {
		assert.Error(t, new(count).Set(text), text)
	}
	var size byteSize
	require.NoError(t, size.Set("1.5GiB"))
	assert.Equal(t, byteSize(1536<<20), size)
	assert.Error(t, size.Set("32 megs"))
}
