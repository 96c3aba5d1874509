package keyfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// choose turns -columns into positions from 0. If it holds names, header is
// the line on which they end. They may be in a comment, which only the
// original lines still have.
func (t *table) choose(list string, original []string) (chosen []int, header int, err error) {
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
		if head, err = t.findHeader(names, original); err != nil {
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
	if item == allColumns {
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
func (t *table) findHeader(names, original []string) (record, error) {
	hasNames := func(rec record) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return rec.named(name) == nil })
	}
	var top, matches []record
	rows := 0
	for rec, err := range t.records(0) {
		if err != nil || rows == maxHeadingRecords {
			break
		}
		if !startsWithHash(t.lines[rec.line-1]) {
			rows++
		}
		top = append(top, rec)
		if hasNames(rec) {
			matches = append(matches, rec)
		}
	}
	fullWidth := func(rec record) bool { return len(rec.cells) >= t.width && rec.filled() >= min(2, t.width) }
	if !slices.ContainsFunc(matches, fullWidth) {
		commented := *t
		commented.lines = original
		for i := t.sample[0].line - 2; i >= 0; i-- {
			if rec, err := commented.split(i); err == nil && startsWithHash(original[i]) && hasNames(rec) {
				matches = append(matches, rec)
			}
		}
	}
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
