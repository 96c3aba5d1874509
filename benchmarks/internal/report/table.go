package report

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

const legend = `spread: half the interquartile range. advantage: how many times better the experiment's first
line is than this one, as the median of paired rounds. wins: the rounds in which it was better.
`

var headings = []string{"experiment", "contender", "median", "unit", "spread", "advantage", "wins", "published"}

func (r Report) writeTables(out *strings.Builder) {
	fmt.Fprintln(out, Printable(r.Title))
	for _, setting := range r.Settings {
		fmt.Fprintf(out, "  %s: %s\n", setting.Name, Printable(setting.Value))
	}
	for _, section := range r.Sections {
		fmt.Fprintln(out)
		if section.Title != "" {
			fmt.Fprintln(out, Printable(section.Title))
		}
		if section.bySize() {
			section.grid().write(out)
		} else {
			var lines [][]string
			for _, row := range section.Rows {
				lines = append(lines, row.lines()...)
			}
			writeAligned(out, headings, lines)
		}
		for _, note := range section.Notes {
			fmt.Fprintf(out, "  %s\n", Printable(note))
		}
	}
	if r.bySize() {
		fmt.Fprint(out, "\n", gridLegend)
	} else {
		fmt.Fprint(out, "\n", legend)
	}
}

func (r Row) lines() [][]string {
	lines := make([][]string, len(r.Series))
	for i, series := range r.Series {
		var name, spread, wins, published string
		standing := r.against(i)
		if i == 0 {
			name, published = r.Name, r.Published
		}
		if rounds := len(series.Values); rounds > 1 {
			spread = fmt.Sprintf("±%.0f%%", 100*series.Spread())
			if standing != nil {
				wins = fmt.Sprintf("%d/%d", standing.Wins, rounds)
			}
		}
		lines[i] = []string{name, series.Name, Number(series.Median()), r.Unit.Name, spread, standing.times(), wins, published}
	}
	return lines
}

// writeAligned writes lines of equally many cells. It leaves out a column that has only its heading.
func writeAligned(out *strings.Builder, headings []string, lines [][]string) {
	var aligned strings.Builder
	columns := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, cells := range slices.Insert(slices.Clone(lines), 0, headings) {
		for c, cell := range cells {
			if slices.ContainsFunc(lines, func(other []string) bool { return other[c] != "" }) {
				fmt.Fprint(columns, "\t", Printable(cell))
			}
		}
		fmt.Fprintln(columns)
	}
	_ = columns.Flush() // a strings.Builder does not fail
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(out, strings.TrimRight(line, " \n"))
	}
}
