package keyfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// sampleLines is how much of the file the separator and the heading are judged from.
const sampleLines = 5000

// A row is the cells of a line, or of several if a quoted cell spans them.
type row struct {
	line  int // from 1
	cells []string
}

func (r *reader) readLines(src io.Reader) error {
	text, err := io.ReadAll(transform.NewReader(src, unicode.BOMOverride(transform.Nop)))
	r.lines = strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n")
	clear(r.lines[:min(max(r.skip, 0), len(r.lines))])
	if i := slices.IndexFunc(r.lines, func(line string) bool { return strings.ContainsRune(line, 0) }); i >= 0 && r.separator != noSeparator {
		return fmt.Errorf("line %d holds a zero byte: save the file as UTF-8 text, or give -separator none", i+1)
	}
	return err
}

var (
	plainComment  = regexp.MustCompile(`^#( |#|$)`)
	neverComment  = regexp.MustCompile(`^#([\t,;|]|N/A|[A-Z/0]+[!?])`) // a column named #, or a spreadsheet's error
	leadingNumber = regexp.MustCompile(`^[ "]*-?[\d.]+[ "]*([\t,;|]|$)`)
)

// skipsComments decides whether the lines that start with # are comments.
// They are if all read as prose does, or if the other lines start with numbers.
func (r *reader) skipsComments() bool {
	isMarked := func(line string) bool { return strings.HasPrefix(line, "#") }
	first := slices.IndexFunc(r.lines, isMarked)
	if r.comments != "" || r.separator == noSeparator || first < 0 {
		return r.comments == "skip"
	}
	allPlain, never, last := true, false, ""
	for _, line := range r.lines {
		if isMarked(line) {
			allPlain, never = allPlain && plainComment.MatchString(line), never || neverComment.MatchString(line)
		} else if strings.TrimSpace(line) != "" {
			last = line
		}
	}
	if !never && (allPlain || leadingNumber.MatchString(last)) {
		r.notef("line %d, %.60q, and any others that start with # are skipped; -comments keep reads them", first+1, r.lines[first])
		return true
	}
	r.notef("line %d, %.60q, and any others that start with # are read; -comments skip leaves them out", first+1, r.lines[first])
	return false
}

// split returns the rows that are not blank, with no spaces around their cells.
func split(lines []string, separator rune, skipComments bool) ([]row, error) {
	parse := func(lazyQuotes bool) (rows []row, _ error) {
		parser := csv.NewReader(strings.NewReader(strings.Join(lines, "\n")))
		parser.Comma, parser.FieldsPerRecord, parser.LazyQuotes = separator, -1, lazyQuotes
		parser.TrimLeadingSpace = separator != '\t' // which would take a tab for a space
		if skipComments {
			parser.Comment = '#'
		}
		for {
			cells, err := parser.Read()
			if errors.Is(err, io.EOF) {
				return rows, nil
			} else if err != nil {
				return rows, err
			}
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
			if line, _ := parser.FieldPos(0); filled(cells) > 0 {
				rows = append(rows, row{line, cells})
			}
		}
	}
	rows, err := parse(false)
	if err == nil {
		return rows, nil
	}
	// A stray quote is text, as in 5" nail, unless it would swallow the lines below.
	rows, _ = parse(true)
	if slices.ContainsFunc(rows, func(r row) bool { return strings.Contains(strings.Join(r.cells, ""), "\n") }) {
		return rows, fmt.Errorf("%w; -separator none takes whole lines as they are", err)
	}
	return rows, nil
}

// filled returns the number of cells up to the last that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// body returns the later half of a sample of the rows, which is clear of any heading.
func body(rows []row) []row {
	rows = rows[:min(len(rows), sampleLines)]
	return rows[len(rows)/2:]
}

// findSeparator returns the one that cuts most rows into equally many cells, or 0 for a list.
func (r *reader) findSeparator(skipComments bool) rune {
	if r.separator == "tab" || r.separator == `\t` {
		return '\t'
	} else if r.separator != "" {
		return rune(r.separator[0])
	}
	top := r.lines[:min(len(r.lines), sampleLines)]
	for _, candidate := range "\t;|," { // commas are the likeliest to stand in another table's cells
		sample, _ := split(top, candidate, skipComments) // the whole file is split again
		if width, rows := usualWidth(sample); width > 1 && (3*rows >= 2*len(body(sample)) || r.columns != "") {
			return candidate
		}
	}
	return 0
}

// usualWidth returns the commonest number of cells in the body, and how many of its rows have it.
func usualWidth(rows []row) (width, count int) {
	counts := map[int]int{}
	for _, r := range body(rows) {
		counts[len(r.cells)]++
		if counts[len(r.cells)] > count || counts[len(r.cells)] == count && len(r.cells) > width {
			width, count = len(r.cells), counts[len(r.cells)]
		}
	}
	return width, count
}

// wholeLines returns a row of one cell for each line that is not blank. Unless
// verbatim, a line loses the spaces and the quotes around it.
func (r *reader) wholeLines(skipComments, verbatim bool) (rows []row) {
	noted := false
	for i, line := range r.lines {
		cell := line
		if !verbatim {
			cell = strings.TrimSpace(line)
			if len(cell) > 1 && cell[0] == '"' && cell[len(cell)-1] == '"' {
				if cells, err := csv.NewReader(strings.NewReader(cell)).Read(); err == nil && len(cells) == 1 {
					cell = strings.TrimSpace(cells[0])
				}
			}
		}
		if cell == "" || skipComments && line[0] == '#' {
			continue
		}
		if cell != line && !noted {
			r.notef("line %d, %.60q, and any like it lose the spaces and quotes around them; -separator none keeps them", i+1, line)
			noted = true
		}
		rows = append(rows, row{i + 1, []string{cell}})
	}
	return rows
}
