package keyfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// maxHeadingRecords bounds the rows of title and header that are found unaided.
const maxHeadingRecords = 20

var (
	// columnWords end the names that people commonly give to columns.
	columnWords = strings.Fields(`key keys id ids uuid name names value values word words string strings text title
		label url urls path paths file email code codes type category description date time timestamp user username
		country state province county region city town place locality street address postcode zip sku`)
	// missingMarks stand for a missing value, so they are never a column's name.
	missingMarks = strings.Fields(`na n/a #n/a null nil none nan \n #value! #ref! #div/0! #num! #name?`)
	totalLabels  = []string{"total", "totals", "grand total", "sum"}
)

// headingLines returns how many lines of title and header precede the first key.
func (r *reader) headingLines(t *table) (int, error) {
	if r.Skip != nil {
		return *r.Skip, nil
	}
	if t.verbatim && r.givenType(0) == String {
		return 0, nil
	}
	n, certain := t.headingAboveValues()
	if !certain {
		var err error
		if n, err = t.headingAboveText(); err != nil {
			return 0, err
		}
	}
	if first := t.sample[n]; !certain && (n == 0 || !t.isHeader(n-1)) {
		r.notef("line %d, %s, is taken as the first key; if it is a header, give -skip %d",
			first.line, excerpt(t.lines[first.line-1]), first.lastLine)
	}
	if n == 0 {
		return 0, nil
	}
	for _, rec := range t.sample[:n] {
		r.notef("line %d, %s, is skipped as a title or header; -skip overrides this", rec.line, excerpt(t.lines[rec.line-1]))
	}
	return t.sample[n-1].lastLine, nil
}

// mostly reports whether a column's cells are of one form, but for mistakes. It
// judges by the later half of the sample, which is clear of the heading.
func (t *table) mostly(hasForm func(cell string) bool, column int) bool {
	matching, others := 0, 0
	for _, rec := range t.sample[len(t.sample)/2:] {
		if cell := rec.cell(column); hasForm(cell) {
			matching++
		} else if cell != "" {
			others++
		}
	}
	return meantAsNumbers(matching, others)
}

// allOfFixedForm reports whether a column holds dates or the like from the given
// record on. Words among them would be valid strings, so none is a mistake.
func (t *table) allOfFixedForm(column, from int) bool {
	hasWords := func(rec record) bool { return isWords(rec.cell(column)) }
	return t.mostly(hasFixedForm, column) && !slices.ContainsFunc(t.sample[from:], hasWords)
}

// firstUntitled returns the first record of the sample that is not a title.
func (t *table) firstUntitled() int {
	n, last := 0, len(t.sample)-1
	for n < min(maxHeadingRecords, last) && t.isTitle(n) {
		n++
	}
	return n
}

// headingAboveValues counts the leading records that have words where the rest
// have numbers, dates or the like. It is not certain if there is no such column.
func (t *table) headingAboveValues() (n int, certain bool) {
	var valued []int
	belowHeader := t.firstUntitled() + 1
	for column := range t.width {
		if t.mostly(isNumber, column) || t.allOfFixedForm(column, belowHeader) {
			valued = append(valued, column)
		}
	}
	if len(valued) == 0 {
		return 0, false
	}
	heads := func(i int) bool {
		rec, words, data := t.sample[i], 0, 0
		for _, column := range valued {
			if cell := rec.cell(column); isWords(cell) || (i > 0 && t.width > 1 && isUnit(cell)) {
				words++
			} else if cell != "" {
				data++
			}
		}
		return t.isTitle(i) || t.isHeader(i) || (words > 0 && data == 0 && !t.recurs(i))
	}
	last := min(maxHeadingRecords, len(t.sample)-1)
	for n < last && heads(n) {
		n++
	}
	// A heading has few rows, or stands apart; more are keys that happen not to be numbers.
	const fewRows = 3
	plain := 0
	for i := range n {
		if !t.isTitle(i) {
			plain++
		}
	}
	if plain > fewRows {
		return 0, false
	}
	return n, true
}

// headingAboveText counts the leading records that stand apart from a table of strings.
func (t *table) headingAboveText() (int, error) {
	n := t.firstUntitled()
	if t.isHeader(n) {
		n++
	}
	if n > 0 && (t.width == 1 || n == len(t.sample)) {
		// In a list of strings, or with nothing below it, anything could be a key.
		rec := t.sample[n-1]
		return 0, fmt.Errorf("line %d: %s could be a heading or a key: give -skip %d to leave it out, or -skip 0 to keep it",
			rec.line, excerpt(t.lines[rec.line-1]), rec.lastLine)
	}
	return n, nil
}

// isTitle reports whether the ith record is a comment, or text that does not fit the rows below.
func (t *table) isTitle(i int) bool {
	rec, body := t.sample[i], t.sample[len(t.sample)/2:]
	text := strings.TrimSpace(t.lines[rec.line-1])
	if hasHash := func(r record) bool { return startsWithHash(r.cell(0)) }; hasHash(rec) {
		// It was not plainly a comment, so it is a key if keys look like it.
		keys := t.sample[min(maxHeadingRecords, len(t.sample)/2):]
		return !t.keepsHashLines && !slices.ContainsFunc(keys, hasHash) && (t.width > 1 || !isOneWord(text))
	}
	if strings.HasPrefix(text, "sep=") || strings.Trim(text, "-=+| \t") == "" {
		return true
	}
	if !isWords(rec.cell(0)) {
		return false
	}
	if t.width > 1 {
		loneCell := func(r record) bool { return r.filled() == 1 }
		short := func(r record) bool { return len(r.cells) < t.width }
		return (short(rec) && !slices.ContainsFunc(body, short)) || (loneCell(rec) && !slices.ContainsFunc(body, loneCell))
	}
	// In a list, a title is a phrase above a blank line or a header, or a long one among single words.
	words := func(r record) int { return len(strings.Fields(r.cell(0))) }
	switch {
	case words(rec) < 2:
		return false
	case t.aboveGap(i), t.isHeader(i + 1):
		return true
	default:
		return words(rec) > 2 && !slices.ContainsFunc(body, func(r record) bool { return words(r) > 1 })
	}
}

// aboveGap reports whether the ith record is in a short first paragraph.
func (t *table) aboveGap(i int) bool {
	const paragraphLines = 3
	for j := i + 1; j < min(len(t.sample), paragraphLines+1); j++ {
		if t.sample[j].line > t.sample[j-1].lastLine+1 {
			return true
		}
	}
	return false
}

// isHeader reports whether the ith record reads as column names.
func (t *table) isHeader(i int) bool {
	rec, known := t.sample[i], 0
	for column := range rec.cells {
		cell := strings.ToLower(rec.cell(column))
		if cell != "" && !isWords(cell) {
			return false
		}
		words := strings.FieldsFunc(cell, func(c rune) bool { return c == ' ' || c == '_' })
		if len(words) > 0 && len(words) <= 2 && slices.Contains(columnWords, words[len(words)-1]) {
			known++
		}
	}
	return 2*known >= rec.filled() && !t.recurs(i)
}

// recurs reports whether a cell of the ith record comes again in its column,
// as a name would not, unless the whole record does.
func (t *table) recurs(i int) bool {
	rec := t.sample[i]
	for _, later := range t.sample[i+1:] {
		if t.width > 1 && later.repeats(rec) {
			continue
		}
		for column := range rec.cells {
			if cell := rec.cell(column); cell != "" && cell == later.cell(column) {
				return true
			}
		}
	}
	return false
}

// refuseTotal refuses a last row that sums up the others, unless -type or -skip vouches for the rows.
func (r *reader) refuseTotal(t *table, line int) error {
	last, err := t.split(line - 1)
	label := strings.ToLower(strings.TrimSuffix(last.cell(0), ":"))
	if len(r.Types) == 0 && r.Skip == nil && slices.Contains(totalLabels, label) && slices.ContainsFunc(last.cells, isNumber) {
		return fmt.Errorf("line %d: %s looks like a row of totals: remove it, or give -type to keep it", line, excerpt(t.lines[line-1]))
	}
	return err
}

// isUnit reports whether cell is a sign such as "$" or "%", as in a row of units below a header.
func isUnit(cell string) bool {
	return strings.ContainsFunc(cell, func(c rune) bool { return unicode.Is(unicode.Sc, c) || c == '%' }) &&
		!strings.ContainsFunc(cell, unicode.IsDigit)
}

// isWords tells a name or title from a number, also a mistyped or missing one such as "12x" or "N/A".
func isWords(cell string) bool {
	if isNumber(cell) || hasFixedForm(cell) || slices.Contains(missingMarks, strings.ToLower(cell)) {
		return false
	}
	letters, digits := 0, 0
	for _, c := range cell {
		if unicode.IsLetter(c) {
			letters++
		} else if unicode.IsDigit(c) {
			digits++
		}
	}
	startsWithDigit := strings.IndexFunc(cell, unicode.IsDigit) == 0
	if strings.Contains(cell, " ") {
		return letters > 2
	}
	return letters > 0 && letters >= digits && !startsWithDigit
}
