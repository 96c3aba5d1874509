package keyfile

import (
	"slices"
	"strings"
	"unicode"
)

// A CommentRule says what to do with the lines that start with #.
type CommentRule string

// The values of -comments.
const (
	SkipComments CommentRule = "skip"
	KeepComments CommentRule = "keep"

	detectComments CommentRule = ""
)

// startsWithHash reports whether line may be a comment. A spreadsheet's #N/A is not.
func startsWithHash(line string) bool {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "#") {
		return false
	}
	first := line[:strings.IndexAny(line+" ", " \t;,|")]
	return !slices.Contains(missingMarks, strings.ToLower(first))
}

// isOneWord reports whether line could be a tag or a colour, such as #ff0000.
func isOneWord(line string) bool {
	line = strings.TrimSpace(line)
	return !strings.ContainsFunc(line, unicode.IsSpace) && strings.Trim(line, "#") != ""
}

// isProse reports whether a space follows the # of line, as it does in most comments.
func isProse(line string) bool {
	text := strings.TrimLeft(strings.TrimSpace(line), "#")
	return text == "" || text[0] == ' '
}

// A hashLine is a line that starts with #, outside any quoted cell.
type hashLine struct {
	index   int
	leading bool // above every row that does not start with #
	fits    bool // has as many cells as the table's rows
}

// withoutComments returns the lines with each comment made blank, so that line
// numbers stay as they are.
func (r *reader) withoutComments(lines []string, skip int) []string {
	if r.Comments == KeepComments || !slices.ContainsFunc(lines[min(skip, len(lines)):], startsWithHash) {
		return lines
	}
	comments, kept := r.findComments(lines, skip)
	if len(comments) > 0 {
		r.notef("%d line(s) that start with # are skipped as comments, from line %d, %s; -comments keep reads them as keys",
			len(comments), comments[0].index+1, excerpt(lines[comments[0].index]))
	}
	// A few at the top may yet be a heading, which has notes of its own.
	if last := len(kept) - 1; last >= maxHeadingRecords || last >= 0 && !kept[last].leading {
		r.notef("line %d, %s, is read as a key; if lines that start with # are comments, give -comments skip",
			kept[last].index+1, excerpt(lines[kept[last].index]))
	}
	lines = slices.Clone(lines)
	for _, h := range comments {
		lines[h.index] = ""
	}
	return lines
}

// findComments divides the lines that start with #, by what the other lines hold.
func (r *reader) findComments(lines []string, skip int) (comments, kept []hashLine) {
	others := source{lines: lines, skip: skip, hidesHashLines: true}
	t := r.tableOf(others)
	if r.Columns == "" {
		t = t.orList()
	}
	all, rows := t.hashLines()
	asText := r.givenType(0) == String
	switch {
	case r.Comments == SkipComments:
		return all, nil
	case t.verbatim && asText, r.Skip != nil && asText, rows == 0:
		return nil, nil // the flags, or the lack of other lines, make them keys
	case t.width == 1 && !t.mostly(isNumber, 0):
		return nil, all
	}

	numbered := t.mostly(isNumber, 0) && !asText
	isKey := func(h hashLine) bool {
		switch line := lines[h.index]; {
		case numbered:
			return false
		case t.width == 1:
			return !h.leading
		case h.fits:
			return !isProse(line)
		default:
			return !h.leading && r.Columns == "" && isOneWord(line)
		}
	}
	tags := 0
	for _, h := range all {
		if line := lines[h.index]; !h.leading && !isProse(line) && (h.fits && t.width > 1 || isOneWord(line)) {
			tags++
		}
		if isKey(h) {
			kept = append(kept, h)
		} else {
			comments = append(comments, h)
		}
	}
	if numbered && tags > rows {
		return nil, all // tags or colours, of which a few lack their #
	}
	return comments, kept
}

// hashLines returns the lines that start with #, and counts the other rows.
func (t *table) hashLines() (found []hashLine, rows int) {
	for i := t.skip; i < len(t.lines); {
		rec, err := t.split(i)
		switch {
		case startsWithHash(t.lines[i]):
			found = append(found, hashLine{i, rows == 0, err == nil && len(rec.cells) == t.width})
			i++ // a quote in a comment opens no cell
		case err != nil:
			return found, rows + 1 // the full read reports the error
		default:
			rows += min(rec.filled(), 1)
			i = rec.lastLine
		}
	}
	return found, rows
}
