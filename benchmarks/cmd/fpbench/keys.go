package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/keyfile"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

var keysCommand = command{
	name:     "keys",
	summary:  "Show how a key file is read: its count, distinct count, type, minimum and maximum.",
	operands: "[FILE]",
	examples: []string{
		"keys -keys ids.txt.gz",
		"keys -keys sales.csv -columns county,city",
		"keys -columns 1-6 places.tsv",
		"keys -type string -keys - < postcodes.txt",
	},
	setup: func(flags *flag.FlagSet) action {
		file := keyfile.Flags(flags)
		return func(_ context.Context, env *environment) error {
			switch {
			case len(env.operands) == 1 && file.Path == "":
				file.Path = env.operands[0]
			case len(env.operands) > 0:
				return usagef("unexpected argument %q: give one file, after the flags", env.operands[len(env.operands)-1])
			case file.Path == "":
				return usagef("name a file with -keys, or - for standard input")
			}
			keys, err := loadKeyFile(file, env)
			if err != nil {
				return err
			}
			distinct := keys.Distinct()
			_, err = fmt.Fprintf(env.stdout, "count: %d\ndistinct: %d\ntype: %s\nmin: %s\nmax: %s\n",
				keys.Len(), distinct.Len(), keys.TypeName(), distinct.Format(0), distinct.Format(distinct.Len()-1))
			return err
		}
	},
}

// loadKeyFile reads the file that -keys names, and tells the user what was
// assumed about it. Without -keys it returns nil.
func loadKeyFile(file *keyfile.Options, env *environment) (*keyfile.Keys, error) {
	if err := file.Validate(); err != nil {
		return nil, usageError{err}
	}
	if file.Path == "" {
		return nil, nil
	}
	keys, err := file.Read(env.stdin)
	if err != nil {
		return nil, err
	}
	for _, note := range keys.Notes {
		fmt.Fprintf(env.stderr, "note: %s\n", report.Printable(note))
	}
	return keys, nil
}
