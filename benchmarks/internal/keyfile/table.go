package keyfile

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxHeadingRows bounds the rows of title and header that are found unaided.
const maxHeadingRows = 20

var (
	columnName = regexp.MustCompile(`(?i)^([a-z]+[ _-])?(key|id|uuid|name|value|word|string|text|title|label|url|path|file|` +
		`email|code|type|category|date|time|user|country|state|county|region|city|town|place|street|address|postcode|zip|sku)s?$`)
	missingValue = regexp.MustCompile(`(?i)^(#?n/?a|null|nil|none|nan|\\n|#\w+[!?])$`)
	words        = regexp.MustCompile(`^\pL|\pL{2}`)
	code         = regexp.MustCompile(`^[[:xdigit:]]*\d`) // as dates, times, IP addresses and UUIDs start
	total        = regexp.MustCompile(`(?i)^(grand )?(totals?|sum):?$`)
	nameSpacing  = strings.NewReplacer(" ", "", "\u00a0", "", "\n", "", "_", "", "-", "", "#", "")
)

// keyRows returns the rows that hold keys, and the positions of the key's columns in them.
func (r *reader) keyRows() (rows []row, chosen []int, err error) {
	skipComments, width := r.skipsComments(), 1
	if r.separator == noSeparator {
		rows = r.wholeLines(skipComments, true)
	} else if separator := r.findSeparator(skipComments); separator == 0 {
		rows = r.wholeLines(skipComments, false)
	} else {
		rows, err = split(r.lines, separator, skipComments)
		width, _ = usualWidth(rows)
		for width > 1 && !slices.ContainsFunc(rows, func(r row) bool { return filled(r.cells) >= width }) {
			width-- // every line ends in a separator
		}
	}
	wholeLines := r.columns == "" && width > 1
	if err != nil && !wholeLines {
		return nil, nil, err
	}
	if len(rows) == 0 {
		return nil, nil, errNoKeys
	}
	chosen, heading, err := r.choose(rows, width)
	if err == nil && heading == 0 {
		heading, err = r.heading(rows, width, wholeLines)
	}
	switch {
	case err != nil:
		return nil, nil, err
	case heading == len(rows):
		return nil, nil, errNoKeys
	case wholeLines:
		r.notef("each whole line is one key; -columns picks some of its %d columns", width)
		first := rows[heading].line
		return slices.DeleteFunc(r.wholeLines(skipComments, true), func(line row) bool {
			return line.line < first || strings.Trim(line.cells[0], " \t,;|") == ""
		}), chosen, nil
	}
	return rows[heading:], chosen, r.checkRows(rows, heading, width, slices.Max(chosen))
}

func (r *reader) checkRows(rows []row, heading, width, lastChosen int) error {
	for i, row := range rows[heading:] {
		var fault string
		switch {
		case filled(row.cells) > width:
			fault = fmt.Sprintf("has more than the %d columns of the others: quote its cells, or give -separator", width)
		case len(row.cells) <= lastChosen:
			fault = fmt.Sprintf("has no column %d", lastChosen+1)
		case heading > 0 && width > 1 && slices.Equal(row.cells, rows[heading-1].cells):
			fault = "repeats the header: remove it"
		case heading+i == len(rows)-1 && width > 1 && total.MatchString(row.cells[0]):
			fault = "looks like a row of totals: remove it"
		default:
			continue
		}
		return fmt.Errorf("line %d, %.60q, %s", row.line, r.lines[row.line-1], fault)
	}
	return nil
}

// choose turns -columns into positions from 0. If it holds names, heading counts the rows up to the header.
func (r *reader) choose(rows []row, width int) (chosen []int, heading int, err error) {
	if r.columns == "" {
		return []int{0}, 0, nil
	}
	for item := range strings.SplitSeq(r.columns, ",") {
		item = strings.TrimSpace(item)
		if item == "all" {
			item = fmt.Sprint("1-", width)
		}
		from, to, isRange := strings.Cut(item, "-")
		first, err := strconv.Atoi(from)
		last := first
		if isRange && err == nil {
			last, err = strconv.Atoi(to)
		}
		if err != nil {
			if first, heading, err = r.findName(item, rows, width); err != nil {
				return nil, 0, err
			}
			last = first
		}
		if first < 1 || last < first || last > width {
			return nil, 0, fmt.Errorf("-columns %s: the columns are numbered 1 to %d; if the file has more, give -separator", item, width)
		}
		for n := first; n <= last; n++ {
			chosen = append(chosen, n-1)
		}
	}
	return chosen, heading, nil
}

// findName returns the number of the named column, and the count of rows up to the header.
func (r *reader) findName(name string, rows []row, width int) (column, heading int, err error) {
	matches := func(cell string) bool {
		return cell != "" && strings.EqualFold(nameSpacing.Replace(cell), nameSpacing.Replace(name))
	}
	for i, row := range rows[:min(len(rows), maxHeadingRows)] {
		at := slices.IndexFunc(row.cells, matches)
		switch {
		case at < 0 || isTitle(row, width):
		case slices.ContainsFunc(row.cells[at+1:], matches):
			return 0, 0, fmt.Errorf("line %d names two columns %q: give -columns a number", row.line, name)
		default:
			return at + 1, i + 1, nil
		}
	}
	return 0, 0, fmt.Errorf("no header names %q: line %d is %.60q; give -columns another name or a number, or -comments keep for a header that starts with #",
		name, rows[0].line, r.lines[rows[0].line-1])
}

func (r row) cell(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func isTitle(r row, width int) bool {
	return width > 1 && (filled(r.cells) == 1 || len(r.cells) < width)
}

// heading returns how many rows of title and header come before the first key.
// A header has the names in -columns, or words above numbers, dates or addresses,
// or common names such as "city".
func (r *reader) heading(rows []row, width int, wholeLines bool) (int, error) {
	if r.skip >= 0 || r.separator == noSeparator || r.columns == "" && r.givenType(0) == String {
		return 0, nil
	}
	top, n := rows[:min(len(rows)-1, maxHeadingRows)], 0
	for n < len(top) && isTitle(top[n], width) && words.MatchString(top[n].cells[0]) {
		n++
	}
	titles := n
	headers, certain := wordsAboveValues(rows[titles:], width)
	n += headers
	first := rows[n]
	named := slices.ContainsFunc(first.cells, columnName.MatchString)
	setApart := len(rows) > 2 && words.MatchString(rows[0].cells[0]) && r.lines[rows[0].line] == "" && rows[2].line == rows[1].line+1
	switch {
	case certain:
	case width == 1 && (named || setApart):
		return 0, fmt.Errorf("line %d, %.60q, could be a heading or a key: give -skip with the number of lines above the first key", first.line, first.cells[0])
	case named:
		n++
	default:
		r.notef("line %d, %.60q, is taken as the first key; if it is a header, give -skip %[1]d", first.line, r.lines[first.line-1])
	}
	if wholeLines && n > titles {
		return 0, fmt.Errorf("line %d, %.60q, is a table's header: choose the key's columns with -columns, or whole lines with -type string",
			rows[n-1].line, r.lines[rows[n-1].line-1])
	}
	for _, row := range rows[:n] {
		r.notef("line %d, %.60q, is skipped as a title or header; -skip overrides this", row.line, r.lines[row.line-1])
	}
	return n, nil
}

// wordsAboveValues counts the first rows that have words in each column of
// numbers or codes. It is not certain without such a column, or if the words go
// on for longer than a heading does, as in the world's postcodes.
func wordsAboveValues(rows []row, width int) (n int, certain bool) {
	sample, most := body(rows), 1
	if width == 1 {
		most = 3 // in a list, titles look as the header does
	}
	n = len(rows) - 1
	for column := range width {
		numbers, codes := 0, 0
		for _, row := range sample {
			if looksNumeric(row.cell(column)) {
				numbers++
			} else if code.MatchString(row.cell(column)) {
				codes++
			}
		}
		if numeric := 4*numbers >= 3*len(sample); numeric || numbers+codes == len(sample) {
			isValue := func(r row) bool {
				cell := r.cell(column)
				isWords := cell == "" || words.MatchString(cell) && !missingValue.MatchString(cell)
				return !isWords || looksNumeric(cell) || !numeric && code.MatchString(cell)
			}
			n, certain = min(n, slices.IndexFunc(rows, isValue)), true
		}
	}
	if !certain || n > most {
		return 0, false
	}
	return n, true
}
