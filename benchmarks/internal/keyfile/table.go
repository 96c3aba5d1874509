package keyfile

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// sampleRecords is how much of a file decides its separator and its heading.
const sampleRecords = 200

// A record is one row of a table. Quotes can make it span lines.
type record struct {
	line, lastLine int // from 1
	cells          []string
	spaced, tight  bool // some unquoted cell has a space after its separator; some has none
}

// cell returns the ith cell without the spaces around it, or "" if there is none.
func (r record) cell(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return strings.TrimSpace(r.cells[i])
}

// repeats reports whether r has the cells of other, spaces aside.
func (r record) repeats(other record) bool {
	return slices.EqualFunc(r.cells, other.cells, func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) })
}

// filled counts the cells that hold more than spaces.
func (r record) filled() int {
	n := 0
	for i := range r.cells {
		if r.cell(i) != "" {
			n++
		}
	}
	return n
}

// A source is the lines that a table is read from.
type source struct {
	lines          []string
	skip           int  // lines that -skip leaves out
	hidesHashLines bool // no record starts with #
	keepsHashLines bool // a record that starts with # is never a title
}

// A table is a way to read lines as records.
type table struct {
	source
	separator string   // empty: each line is one cell
	verbatim  bool     // quotes mean nothing
	spaced    bool     // a space follows each separator, as in prose
	width     int      // cells in most records
	sample    []record // the first records
	regular   int      // records of the sample that have width cells
}

func newTable(src source, separator string) *table {
	t := &table{source: src, separator: separator}
	if separator == noSeparator {
		t.separator, t.verbatim = "", true
	}
	// How a quote is read depends on the width, which the first sample finds.
	t.takeSample()
	t.takeSample()
	body := t.sample[len(t.sample)/2:]
	t.spaced = slices.ContainsFunc(body, func(r record) bool { return r.spaced }) &&
		!slices.ContainsFunc(body, func(r record) bool { return r.tight })
	return t
}

// takeSample reads the first records and sets the width that most of them have.
func (t *table) takeSample() {
	t.sample, t.regular = nil, 0
	widths, width := map[int]int{}, t.width
	for rec, err := range t.records(t.skip) {
		if err != nil || len(t.sample) == sampleRecords {
			break // the full read reports the error
		}
		t.sample = append(t.sample, rec)
		n := len(rec.cells)
		if widths[n]++; widths[n] >= t.regular {
			width, t.regular = n, widths[n]
		}
	}
	t.width = width
}

// tableOf reads src with the separator that -separator gives, or else the likeliest.
func (r *reader) tableOf(src source) *table {
	if r.Separator == "" {
		return detectTable(src)
	}
	return newTable(src, r.Separator)
}

// list returns the same lines, each as one cell.
func (t *table) list() *table {
	if t.separator == "" {
		return t
	}
	return newTable(t.source, "")
}

// orList returns the list of t's lines if they are numbers, or too ragged to be a table.
func (t *table) orList() *table {
	if list := t.list(); t.width < 2 || 4*t.regular < 3*len(t.sample) || list.mostly(isNumber, 0) {
		return list
	}
	return t
}

// detectTable picks the separator that gives the most records one width. The
// comma loses a tie, since it also turns up in text and in numbers.
func detectTable(src source) *table {
	var best *table
	for _, separator := range []string{"\t", ";", ",", "|"} {
		t := newTable(src, separator)
		if t.width > 1 && (best == nil || t.regular*len(best.sample) > best.regular*len(t.sample)) {
			best = t
		}
	}
	if best == nil {
		return newTable(src, "")
	}
	return best
}

// endingOn returns the record of the sample that ends on the given line, or an empty one.
func (t *table) endingOn(line int) record {
	if i := slices.IndexFunc(t.sample, func(rec record) bool { return rec.lastLine == line }); i >= 0 {
		return t.sample[i]
	}
	return record{}
}

// records yields the records below the first skip lines, leaving out blank ones.
func (t *table) records(skip int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		for i := skip; i < len(t.lines); {
			if t.hidesHashLines && startsWithHash(t.lines[i]) {
				i++
				continue
			}
			rec, err := t.split(i)
			if err != nil {
				yield(rec, err)
				return
			}
			blank := rec.filled() == 0 && (!t.verbatim || t.lines[i] == "")
			if !blank && !yield(rec, nil) {
				return
			}
			i = rec.lastLine
		}
	}
}

// split reads the record that starts at lines[i].
func (t *table) split(i int) (record, error) {
	rec := record{line: i + 1, lastLine: i + 1, cells: make([]string, 0, t.width)}
	for rest, more := t.lines[i], true; more; {
		cell, after, found := t.cut(rest)
		if opened, ok := strings.CutPrefix(strings.TrimLeft(cell, " "), `"`); ok && !t.verbatim {
			// Only comma- and semicolon-separated files promise to close their
			// quotes. In others, one that is not closed on its line is text,
			// unless that would leave a record short of cells.
			strict := t.separator == "," || t.separator == ";" || (t.width > 1 && t.isShort(t.lines[i]))
			text, tail, lastLine, closed := t.unquote(rest[len(cell)-len(opened):], rec.lastLine, t.separator != "")
			junk, next, goesOn := t.cut(tail)
			mayJoin := strict || lastLine == rec.lastLine || t.width == 0 || slices.ContainsFunc(t.lines[rec.lastLine:lastLine], t.isShort)
			switch {
			case closed && strings.TrimSpace(junk) == "" && mayJoin:
				cell, after, found, rec.lastLine = text, next, goesOn, lastLine
			case strict && (!closed || lastLine != rec.lastLine):
				return rec, fmt.Errorf("line %d: the quote that opens %s is not closed", rec.lastLine, excerpt(cell))
			}
		} else if len(rec.cells) > 0 && cell != "" {
			rec.spaced, rec.tight = rec.spaced || cell[0] == ' ', rec.tight || cell[0] != ' '
			if t.spaced {
				cell = strings.TrimPrefix(cell, " ")
			}
		}
		rec.cells = append(rec.cells, cell)
		rest, more = after, found
	}
	return rec, nil
}

// isShort reports whether line has too few separators to be a record of its own.
func (t *table) isShort(line string) bool { return strings.Count(line, t.separator) < t.width-1 }

func (t *table) cut(s string) (cell, rest string, found bool) {
	if t.separator == "" {
		return s, "", false
	}
	return strings.Cut(s, t.separator)
}

// unquote reads from just after an opening quote on the given line to the closing one.
func (t *table) unquote(s string, line int, multiline bool) (text, tail string, lastLine int, closed bool) {
	var b strings.Builder
	for b.Len() <= maxLineBytes {
		part, after, found := strings.Cut(s, `"`)
		b.WriteString(part)
		switch {
		case found && strings.HasPrefix(after, `"`):
			b.WriteByte('"')
			s = after[1:]
		case found:
			return b.String(), after, line, true
		case multiline && line < len(t.lines):
			b.WriteByte('\n')
			s = t.lines[line]
			line++
		default:
			return "", "", line, false
		}
	}
	return "", "", line, false
}

// onlyFilledColumn finds the one column in use, as when a spreadsheet pads a list with separators.
func (t *table) onlyFilledColumn(skip int) (column int, ok bool) {
	column = -1
	for rec, err := range t.records(skip) {
		at := slices.IndexFunc(rec.cells, func(c string) bool { return strings.TrimSpace(c) != "" })
		if err != nil || rec.filled() > 1 || (column >= 0 && at != column) {
			return 0, false
		}
		column = at
	}
	return column, column >= 0
}
