package keyfile

import (
	"fmt"
	"slices"
	"strings"
)

// allColumns is the item of -columns that chooses every column.
const allColumns = "all"

// cells are the text of one of the key's columns, before it has a type.
type cells struct {
	label string // for messages: "column 2", or empty for whole lines
	text  []string
	lines []int
}

// at names the ith cell and its place, to start a message.
func (c cells) at(i int) string {
	place := fmt.Sprintf("line %d", c.lines[i])
	if c.label != "" {
		place += ", " + c.label
	}
	return place + ": " + excerpt(c.text[i])
}

// keyCells finds the table, its heading and the key's columns.
func (r *reader) keyCells(lines []string) ([]cells, error) {
	skip := 0
	if r.Skip != nil {
		skip = *r.Skip
	}
	t := r.tableOf(source{lines: r.withoutComments(lines, skip), skip: skip, keepsHashLines: r.Comments == KeepComments})
	if r.Columns == "" {
		return r.wholeLines(t)
	}
	if len(t.sample) == 0 {
		return t.collect(nil, skip) // says why there is nothing
	}
	chosen, header, err := t.choose(r.Columns, lines)
	if err != nil {
		return nil, err
	}
	if header > 0 {
		skip = max(skip, header)
	} else if skip, err = r.headingLines(t); err != nil {
		return nil, err
	}
	columns, err := t.collect(chosen, skip)
	if err != nil {
		return nil, err
	}
	// A separator at the end of each line does not make another column.
	for r.Columns == allColumns && len(columns) > 1 && slices.Max(columns[len(columns)-1].text) == "" {
		columns = columns[:len(columns)-1]
	}
	if i := slices.Index(columns[0].text, ""); i >= 0 && len(columns) == 1 {
		r.notef("%s is an empty key", columns[0].at(i))
	}
	return columns, r.refuseTotal(t, columns[0].lines[len(columns[0].lines)-1])
}

// wholeLines reads one key a line. That the lines may also form the table t
// only serves to find their heading and blank rows.
func (r *reader) wholeLines(t *table) ([]cells, error) {
	t = t.orList()
	list := t.list()
	if len(list.sample) == 0 {
		return nil, errNoKeys
	}
	skip, err := r.headingLines(t)
	if err != nil {
		return nil, err
	}
	if t == list {
		return t.collect([]int{0}, skip)
	}
	if column, ok := t.onlyFilledColumn(skip); ok {
		return t.collect([]int{column}, skip)
	}
	if r.Skip == nil && len(r.Types) == 0 && t.endingOn(skip).filled() > 1 {
		return nil, fmt.Errorf("line %d: %s heads %d columns: choose the key's with -columns, or give -type string for whole lines",
			skip, excerpt(t.lines[skip-1]), t.width)
	}
	r.notef("each whole line is one key; -columns chooses among its %d columns", t.width)
	for i, line := range list.lines {
		if strings.Trim(line, t.separator+` "`) == "" {
			list.lines[i] = ""
		}
	}
	return list.collect([]int{0}, skip)
}

// collect gathers the chosen columns of the records below the first skip lines.
func (t *table) collect(chosen []int, skip int) ([]cells, error) {
	columns := make([]cells, len(chosen))
	var lines []int
	header := t.endingOn(skip)
	width := max(t.width, len(header.cells))
	for rec, err := range t.records(skip) {
		if err != nil {
			return nil, err
		}
		if len(rec.cells) > width && (record{cells: rec.cells[width:]}).filled() > 0 {
			return nil, fmt.Errorf("line %d: has %d columns where most have %d: a cell that holds %q needs quotes",
				rec.line, len(rec.cells), t.width, t.separator)
		}
		if width > 1 && rec.repeats(header) {
			return nil, fmt.Errorf("line %d: repeats the header on line %d: remove it", rec.line, header.line)
		}
		for i, at := range chosen {
			if at >= len(rec.cells) {
				return nil, fmt.Errorf("line %d: %s has no column %d", rec.line, excerpt(t.lines[rec.line-1]), at+1)
			}
			columns[i].text = append(columns[i].text, rec.cells[at])
		}
		lines = append(lines, rec.line)
	}
	if len(lines) == 0 {
		return nil, errNoKeys
	}
	for i, at := range chosen {
		columns[i].lines = lines
		if t.width > 1 {
			columns[i].label = fmt.Sprintf("column %d", at+1)
		}
	}
	return columns, nil
}
