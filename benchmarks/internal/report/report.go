// Package report holds the results of a run, and writes them as a table, as
// JSON, in Go's benchmark format or as a chart.
package report

import (
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// A Report is everything that one command found.
type Report struct {
	Title    string
	Settings []Setting
	Sections []Section
}

// A Setting is one condition of the run. Its name is lower case, with no spaces.
type Setting struct{ Name, Value string }

// A Section is one table.
type Section struct {
	Title string
	Rows  []Row
	Notes []string // printed under the table
}

// A Row is one experiment. Its first series is the subject, with which each of
// the others is compared.
type Row struct {
	Name      string // unique in the report; "/key=value" parts suit benchstat
	Unit      Unit
	Series    []measure.Series
	Published string // somebody else's figure for the same experiment, if any
	Cell      Cell   // zero unless the section is a table of operation by size
}

// A Unit says what a row's values count.
type Unit struct {
	Name           string // with no spaces
	HigherIsBetter bool
}

// Units that several commands use.
var (
	NsPerOp       = Unit{Name: "ns/op"}
	NsPerEntry    = Unit{Name: "ns/entry"}
	BytesPerEntry = Unit{Name: "B/entry"}
	MiB           = Unit{Name: "MiB"}
)

// Machine describes the hardware and the toolchain.
func Machine() []Setting {
	cpu := cpuid.CPU.BrandName
	if cpu == "" {
		cpu = "unknown"
	}
	return []Setting{
		{"goos", runtime.GOOS},
		{"goarch", runtime.GOARCH},
		{"cpu", cpu},
		{"cores", fmt.Sprint(runtime.GOMAXPROCS(0))},
		{"go", runtime.Version()},
	}
}

// A standing says how a row's subject did against another series.
type standing struct {
	Advantage float64 `json:"advantage,omitempty"` // above 1 if the subject is better; 0 if undefined
	Wins      int     `json:"wins"`                // rounds in which the subject was better
}

// against returns the subject's standing against series i, or nil for the subject itself.
func (r Row) against(i int) *standing {
	if i == 0 {
		return nil
	}
	low, high := r.Series[0], r.Series[i]
	if r.Unit.HigherIsBetter {
		low, high = high, low
	}
	result := &standing{Wins: low.RoundsBelow(high)}
	if low.Median() != 0 {
		result.Advantage, _ = high.Over(low)
	}
	return result
}

// A Format is a way to write a report as text. *Format is a flag.Value.
type Format string

// The formats.
const (
	Table Format = "table"
	JSON  Format = "json"
	Bench Format = "bench"
)

func (f Format) String() string { return string(f) }

// Set chooses the format by name.
func (f *Format) Set(name string) error {
	switch format := Format(name); format {
	case Table, JSON, Bench:
		*f = format
		return nil
	}
	return fmt.Errorf("want %s, %s or %s", Table, JSON, Bench)
}

// Write writes the report to w.
func (r Report) Write(w io.Writer, format Format) error {
	var text strings.Builder
	switch format {
	case JSON:
		return r.writeJSON(w)
	case Bench:
		r.writeBench(&text)
	default:
		r.writeTables(&text)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
