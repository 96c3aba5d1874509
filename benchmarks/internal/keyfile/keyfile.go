// Package keyfile reads the keys that people bring to fpbench: one a line,
// columns of CSV or TSV, or SOSD's binary format, each with or without gzip.
//
// A file that can be read in two ways gets an error that names the line and
// the flag that settles it. Each lesser decision is reported in Keys.Notes.
package keyfile

import (
	"bufio"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Options say which file to read and how. Flags makes them.
type Options struct {
	Path      string // "-" is standard input; empty unless -keys is given
	columns   string
	types     string
	separator string
	skip      int // negative: detected
	comments  string
}

// noSeparator is the separator that turns off columns and quoting.
const noSeparator = "none"

// Flags registers -keys and the flags that describe the file.
func Flags(fs *flag.FlagSet) *Options {
	o := new(Options)
	fs.StringVar(&o.Path, "keys", "", "read keys from `FILE` (text, CSV, TSV or SOSD, also gzipped); - is standard input")
	fs.StringVar(&o.columns, "columns", "", "the key's columns: a `LIST` of names, numbers or ranges, or all (default: whole lines)")
	fs.StringVar(&o.types, "type", "", "the key's `TYPE`: uint64, int64, float64 or string, or one for each column (default: detected)")
	fs.StringVar(&o.separator, "separator", "", "the `CHAR` between columns, tab, or none for lines taken byte for byte (default: detected)")
	fs.IntVar(&o.skip, "skip", -1, "`N` lines of title and header come before the first key; -1 detects them")
	fs.StringVar(&o.comments, "comments", "", "the `RULE` for lines that start with #: skip or keep (default: detected)")
	return o
}

var (
	validTypes     = regexp.MustCompile(`^(((uint|int|float)(64)?|string)(,\b|$))*$`)
	validSeparator = regexp.MustCompile(`^(tab|\\t|none|[^"#\r\n[:^ascii:]]?)$`)
)

// Validate reports a mistake in the flags.
func (o *Options) Validate() error {
	switch {
	case o.Path == "" && *o != Options{skip: -1}:
		return errors.New("-columns, -type, -separator, -skip and -comments describe a key file: name one with -keys")
	case !validTypes.MatchString(o.types):
		return errors.New("-type: want uint64, int64, float64 or string, or one for each column")
	case !validSeparator.MatchString(o.separator):
		return errors.New("-separator: want tab, none, or one ASCII character other than a quote or #")
	case o.comments != "" && o.comments != "skip" && o.comments != "keep":
		return errors.New("-comments: want skip or keep")
	case o.separator == noSeparator && o.columns != "":
		return errors.New("-separator none takes whole lines, so it cannot go with -columns")
	}
	return nil
}

// Read reads the file that valid Options name. It uses stdin only if Path is "-".
func (o *Options) Read(stdin io.Reader) (*Keys, error) {
	name, src := "standard input", stdin
	if o.Path != "-" {
		f, err := os.Open(o.Path)
		if err != nil {
			return nil, err
		}
		defer f.Close() //nolint:errcheck // only read
		name, src = o.Path, f
	}
	r := reader{Options: *o, keys: Keys{Name: name}}
	if err := r.read(bufio.NewReader(src)); errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("%s: the gzip data is cut short", name)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &r.keys, nil
}

var errNoKeys = errors.New("holds no keys")

// A reader is the state of one call of Read.
type reader struct {
	Options
	lines []string // of a text file; those that are skipped are empty
	keys  Keys
}

func (r *reader) notef(format string, args ...any) {
	r.keys.Notes = append(r.keys.Notes, fmt.Sprintf(format, args...))
}

func (r *reader) read(src *bufio.Reader) error {
	if head, _ := src.Peek(2); string(head) == "\x1f\x8b" { // a failure is left for the next read
		unzipped, err := gzip.NewReader(src)
		if err != nil {
			return err
		}
		src = bufio.NewReader(unzipped)
	}
	if isSOSD(src) {
		return r.readSOSD(src)
	}
	if err := r.readLines(src); err != nil {
		return err
	}
	rows, chosen, err := r.keyRows()
	if err != nil {
		return err
	}
	if types := strings.Count(r.types, ",") + 1; types > 1 && types != len(chosen) {
		return fmt.Errorf("-type lists %d types, but the key has %d column(s)", types, len(chosen))
	}
	return r.convert(rows, chosen)
}

// givenType returns what -type says of the key's ith column.
func (r *reader) givenType(i int) Type {
	names := strings.Split(r.types, ",")
	t := Type(names[min(i, len(names)-1)])
	if slices.Contains([]Type{"uint", "int", "float"}, t) {
		return t + "64"
	}
	return t
}
