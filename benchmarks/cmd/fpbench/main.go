// Fpbench measures the ordered map beside its peers, on generated keys or on a
// file of your own. Run it with -h for its commands; docs/fpbench.md is its manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/fpbtree/fpbtree/benchmarks/internal/durable"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// A command is one verb of fpbench.
type command struct {
	name     string
	summary  string
	operands string   // what follows the flags, for the usage line; "" if nothing may
	examples []string // each without the leading "fpbench "
	// setup declares the command's flags and returns what to do once they are parsed.
	setup func(flags *flag.FlagSet) action
}

type action func(ctx context.Context, env *environment) error

var commands = []command{
	compareCommand,
	tableCommand,
	diskCommand,
	fileCommand,
	paperCommand,
	tuneCommand,
	cacheCommand,
	keysCommand,
}

// An environment is all that a command may use of the process.
type environment struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	operands       []string
	dir            string // temporary, and removed however the command ends
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	durable.ExitIfChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run carries out a command line and returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		writeOverview(stderr)
		return exitUsage
	}
	if slices.Contains([]string{"-h", "-help", "--help", "help"}, args[0]) {
		writeOverview(stdout)
		return 0
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		fmt.Fprintf(stderr, "fpbench: unknown command %q\n\n", args[0])
		writeOverview(stderr)
		return exitUsage
	}
	err := commands[i].run(ctx, args[1:], &environment{stdin: stdin, stdout: stdout, stderr: stderr})
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "\nfpbench: interrupted")
		return exitInterrupted
	}
	fmt.Fprintf(stderr, "fpbench %s: %s\n", args[0], report.Printable(err.Error()))
	if errors.As(err, new(usageError)) {
		fmt.Fprintf(stderr, "Run 'fpbench %s -h' for the flags and examples.\n", args[0])
		return exitUsage
	}
	return exitFailed
}

func (c command) run(ctx context.Context, args []string, env *environment) error {
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := c.setup(flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		c.writeHelp(env.stdout, flags)
		return nil
	case err != nil:
		return usageError{err}
	case flags.NArg() > 0 && c.operands == "":
		return usagef("unexpected argument %q", flags.Arg(0))
	}
	dir, err := os.MkdirTemp("", "fpbench-")
	if err != nil {
		return err
	}
	env.operands, env.dir = flags.Args(), dir
	return errors.Join(interruptibly(ctx, func() error { return act(ctx, env) }), os.RemoveAll(dir))
}

func writeOverview(w io.Writer) {
	fmt.Fprint(w, "Usage: fpbench COMMAND [flags]\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-8s %s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nExamples:\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  fpbench %s\n", c.examples[0])
	}
	fmt.Fprint(w, "\nRun 'fpbench COMMAND -h' for a command's flags and more examples.\n")
}

func (c command) writeHelp(w io.Writer, flags *flag.FlagSet) {
	usage := c.name + " [flags]"
	if c.operands != "" {
		usage += " " + c.operands
	}
	fmt.Fprintf(w, "Usage: fpbench %s\n\n%s\n\nFlags:\n", usage, c.summary)
	flags.SetOutput(w)
	flags.PrintDefaults()
	fmt.Fprint(w, "\nExamples:\n")
	for _, example := range c.examples {
		fmt.Fprintf(w, "  fpbench %s\n", example)
	}
}
