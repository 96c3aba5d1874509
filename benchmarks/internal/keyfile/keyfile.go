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
	"slices"
	"strconv"
	"strings"
)

// Options say which file to read and how. All but Path may be left zero.
type Options struct {
	Path      string // "-" is standard input
	Columns   string // names, numbers from 1, ranges such as 2-4, or "all"; empty: whole lines
	Types     []Type // one for every column, or one for each; empty: detected
	Separator string // between columns, or "none" for lines taken byte for byte; empty: detected
	Skip      *int   // lines above the first key; nil: detected
	Comments  string // "skip" or "keep" the lines that start with #; empty: detected
}

// noSeparator is the value of Options.Separator that turns off columns and quoting.
const noSeparator = "none"

// Flags registers -keys and the flags that describe the file. Path stays
// empty unless -keys is given.
func Flags(fs *flag.FlagSet) *Options {
	o := new(Options)
	fs.StringVar(&o.Path, "keys", "", "read keys from `FILE` (text, CSV, TSV or SOSD, also gzipped); - is standard input")
	fs.StringVar(&o.Columns, "columns", "", "the key's columns: a `LIST` of names, numbers or ranges, or all (default: whole lines)")
	fs.Func("type", "the key's `TYPE`: uint64, int64, float64 or string, or one for each column (default: detected)", o.setTypes)
	fs.Func("separator", "the `CHAR` between columns, tab, or none for lines taken byte for byte (default: detected)", o.setSeparator)
	fs.Func("skip", "`N` lines of title and header come before the first key (default: detected)", o.setSkip)
	fs.Func("comments", "the `RULE` for lines that start with #: skip or keep (default: detected)", o.setComments)
	return o
}

func (o *Options) setTypes(list string) error {
	o.Types = nil
	for name := range strings.SplitSeq(list, ",") {
		types := []Type{Uint, Int, Float, String}
		i := slices.IndexFunc(types, func(t Type) bool { return name == string(t) || name+"64" == string(t) })
		if i < 0 {
			return fmt.Errorf("no type %q: want one of %v", name, types)
		}
		o.Types = append(o.Types, types[i])
	}
	return nil
}

func (o *Options) setSeparator(s string) error {
	if s == "tab" || s == `\t` {
		s = "\t"
	}
	if s != noSeparator && (len(s) != 1 || strings.ContainsAny(s, "\"#\r\n")) {
		return errors.New("want tab, none, or one ASCII character other than a quote or #")
	}
	o.Separator = s
	return nil
}

func (o *Options) setSkip(s string) error {
	n, err := strconv.Atoi(s)
	if err != nil || n < 0 {
		return errors.New("want a number of lines, 0 or more")
	}
	o.Skip = &n
	return nil
}

func (o *Options) setComments(s string) error {
	if s != "skip" && s != "keep" {
		return errors.New("want skip or keep")
	}
	o.Comments = s
	return nil
}

// Validate reports flags that contradict each other, or that describe a file when none is named.
func (o *Options) Validate() error {
	if o.Path == "" && (o.Columns != "" || len(o.Types) > 0 || o.Separator != "" || o.Skip != nil || o.Comments != "") {
		return errors.New("-columns, -type, -separator, -skip and -comments describe a key file: name one with -keys")
	}
	if o.Separator == noSeparator && o.Columns != "" {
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
	r := reader{Options: *o}
	columns, err := r.read(bufio.NewReader(src))
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the gzip data is cut short: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Keys{Name: name, Columns: columns, Notes: r.notes}, nil
}

var errNoKeys = errors.New("holds no keys")

// A reader is the state of one call of Read.
type reader struct {
	Options
	lines []string // of a text file; those that are skipped are empty
	notes []string
}

func (r *reader) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

func (r *reader) read(src *bufio.Reader) ([]Column, error) {
	if head, _ := src.Peek(2); string(head) == "\x1f\x8b" { // a failure is left for the next read
		unzipped, err := gzip.NewReader(src)
		if err != nil {
			return nil, err
		}
		src = bufio.NewReader(unzipped)
	}
	if isSOSD(src) {
		return r.readSOSD(src)
	}
	if err := r.readLines(src); err != nil {
		return nil, err
	}
	rows, chosen, err := r.keyRows()
	if err != nil {
		return nil, err
	}
	if len(r.Types) > 1 && len(r.Types) != len(chosen) {
		return nil, fmt.Errorf("-type lists %d types, but the key has %d column(s)", len(r.Types), len(chosen))
	}
	columns := make([]Column, len(chosen))
	for i, position := range chosen {
		if columns[i], err = convert(rows, position, r.givenType(i)); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// givenType returns what -type says of the key's ith column.
func (r *reader) givenType(i int) Type {
	if len(r.Types) == 0 {
		return undetected
	}
	return r.Types[min(i, len(r.Types)-1)]
}
