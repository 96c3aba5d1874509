package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// writeBench writes a line for each round, which benchstat takes as repeated runs.
func (r Report) writeBench(out *strings.Builder) {
	fmt.Fprintf(out, "title: %s\n", Printable(r.Title))
	for _, setting := range r.Settings {
		fmt.Fprintf(out, "%s: %s\n", setting.Name, Printable(setting.Value))
	}
	declared := map[Unit]bool{}
	for _, section := range r.Sections {
		for _, row := range section.Rows {
			if row.Unit.HigherIsBetter && !declared[row.Unit] {
				declared[row.Unit] = true
				fmt.Fprintf(out, "Unit %s better=higher\n", row.Unit.Name)
			}
			for _, series := range row.Series {
				name := capitalised(oneWord(row.Name)) + "/impl=" + oneWord(series.Name)
				for _, value := range series.Values {
					fmt.Fprintf(out, "Benchmark%s 1 %.6g %s\n", name, value, row.Unit.Name)
				}
			}
		}
	}
}

func oneWord(s string) string { return strings.ReplaceAll(Printable(s), " ", "_") }

func capitalised(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}
