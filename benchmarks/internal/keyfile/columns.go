package keyfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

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
	var t *table
	if r.Separator == "" {
		t = detectTable(lines, skip)
	} else {
		t = newTable(lines, r.Separator, skip)
	}
	if r.Columns == "" {
		return r.wholeLines(t, skip)
	}
	if len(t.sample) == 0 {
		return t.collect(nil, skip) // says why there is nothing
	}
	chosen, header, err := t.choose(r.Columns)
	if err != nil {
		return nil, err
	}
	if header > 0 {
		return t.collect(chosen, max(skip, header))
	}
	if skip, err = r.headingLines(t); err != nil {
		return nil, err
	}
	return t.collect(chosen, skip)
}

// wholeLines reads one key a line. That the lines may also form the table t
// only serves to find their heading and blank rows.
func (r *reader) wholeLines(t *table, skip int) ([]cells, error) {
	list := t
	if t.separator != "" {
		list = newTable(t.lines, "", skip)
	}
	if len(list.sample) == 0 {
		return nil, errNoKeys
	}
	if t.width < 2 || 4*t.regular < 3*len(t.sample) || list.mostlyNumbers(0) {
		t = list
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
	if r.Skip == nil && skip > 0 && len(r.Types) == 0 {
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

// choose turns -columns into positions from 0. If it holds names, header is
// the line on which they end.
func (t *table) choose(list string) (chosen []int, header int, err error) {
	items := strings.Split(list, ",")
	var names []string
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
		if items[i] == "" {
			return nil, 0, fmt.Errorf("-columns %q has an empty item", list)
		}
		if _, _, ok := t.span(items[i]); !ok {
			names = append(names, items[i])
		}
	}
	var head record
	if len(names) > 0 {
		if head, err = t.findHeader(names); err != nil {
			return nil, 0, err
		}
	}
	for _, item := range items {
		first, last, ok := t.span(item)
		if !ok {
			at := head.named(item)
			if len(at) > 1 {
				return nil, 0, fmt.Errorf("line %d: columns %d and %d are both named %q: choose by number", head.line, at[0]+1, at[1]+1, item)
			}
			chosen = append(chosen, at[0])
			continue
		}
		if first < 1 || last < first || last > t.width {
			return nil, 0, fmt.Errorf("-columns %s: the columns are numbered 1 to %d; if the file has more, give -separator", item, t.width)
		}
		for n := first; n <= last; n++ {
			chosen = append(chosen, n-1)
		}
	}
	return chosen, head.lastLine, nil
}

// span reads "3", "2-4" or "all" as column numbers from 1.
func (t *table) span(item string) (first, last int, ok bool) {
	if item == "all" {
		return 1, t.width, true
	}
	from, to, isRange := strings.Cut(item, "-")
	if !isRange {
		to = from
	}
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	return first, last, errFirst == nil && errLast == nil
}

// findHeader returns the first record that has all the names. One of full
// width is preferred, since a title can be a column's name too.
func (t *table) findHeader(names []string) (record, error) {
	var top, matches []record
	for rec, err := range t.records(0) {
		if err != nil || len(top) == maxHeadingRecords {
			break
		}
		top = append(top, rec)
		if !slices.ContainsFunc(names, func(name string) bool { return rec.named(name) == nil }) {
			matches = append(matches, rec)
		}
	}
	fullWidth := func(rec record) bool { return len(rec.cells) >= t.width && rec.filled() >= min(2, t.width) }
	if len(matches) > 0 {
		return matches[max(0, slices.IndexFunc(matches, fullWidth))], nil
	}
	if len(top) == 0 {
		return record{}, errNoKeys
	}
	likely := top[max(0, slices.IndexFunc(top, fullWidth))]
	return record{}, fmt.Errorf("no header names %q: line %d is %s; choose among its names, or by number",
		strings.Join(names, ","), likely.line, excerpt(t.lines[likely.line-1]))
}

// named returns the positions of the cells that equal name or, failing that, do so but for case and spacing.
func (r record) named(name string) []int {
	loose := strings.NewReplacer(" ", "", "_", "", "-", "", "\u00a0", "", "\n", "", "#", "")
	var exact, near []int
	for i := range r.cells {
		if r.cell(i) == name {
			exact = append(exact, i)
		} else if strings.EqualFold(loose.Replace(r.cell(i)), loose.Replace(name)) {
			near = append(near, i)
		}
	}
	if exact != nil {
		return exact
	}
	return near
}

// collect gathers the chosen columns of the records below the first skip lines.
func (t *table) collect(chosen []int, skip int) ([]cells, error) {
	columns := make([]cells, len(chosen))
	var lines []int
	var header record
	for _, rec := range t.sample {
		if rec.lastLine == skip {
			header = rec
		}
	}
	width := max(t.width, len(header.cells))
	for rec, err := range t.records(skip) {
		if err != nil {
			return nil, err
		}
		if len(rec.cells) > width && (record{cells: rec.cells[width:]}).filled() > 0 {
			return nil, fmt.Errorf("line %d: has %d columns where most have %d: a cell that holds %q needs quotes",
				rec.line, len(rec.cells), t.width, t.separator)
		}
		if width > 1 && slices.Equal(rec.cells, header.cells) {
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
