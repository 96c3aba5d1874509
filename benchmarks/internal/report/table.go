package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const legend = `spread: half the interquartile range. advantage: how many times better the experiment's first
line is than this one, as the median of paired rounds. wins: the rounds in which it was better.
`

type column struct {
	heading string
	numeric bool
}

var columns = [...]column{
	{"experiment", false}, {"contender", false}, {"median", true}, {"unit", false},
	{"spread", true}, {"advantage", true}, {"wins", true}, {"published", false},
}

type line [len(columns)]string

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
			var lines []line
			for _, row := range section.Rows {
				lines = append(lines, row.lines()...)
			}
			writeAligned(out, lines)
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

func (r Row) lines() []line {
	lines := make([]line, len(r.Series))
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
		lines[i] = line{
			Printable(name), Printable(series.Name), Number(series.Median()), r.Unit.Name,
			spread, standing.times(), wins, Printable(published),
		}
	}
	return lines
}

// writeAligned writes the lines under their headings, leaving out empty columns.
func writeAligned(out *strings.Builder, lines []line) {
	if len(lines) == 0 {
		return
	}
	var headings line
	var widths [len(columns)]int
	for c, column := range columns {
		headings[c] = column.heading
		for _, cells := range lines {
			if cells[c] != "" {
				widths[c] = max(widths[c], len(column.heading), utf8.RuneCountInString(cells[c]))
			}
		}
	}
	for _, cells := range slices.Insert(lines, 0, headings) {
		var text strings.Builder
		for c, width := range widths {
			if width == 0 {
				continue
			}
			if !columns[c].numeric {
				width = -width
			}
			fmt.Fprintf(&text, "  %*s", width, cells[c])
		}
		fmt.Fprintln(out, strings.TrimRight(text.String(), " "))
	}
}
