package keyfile

import (
	"fmt"
	"slices"
	"strings"
)

// Digits in groups of three may be a number, an IPv4 address or several columns.

// areAddresses reports whether the cells that read as numbers are IPv4 addresses
// instead. It refuses a column that gives no way to tell.
func (r *reader) areAddresses(c cells) (bool, error) {
	doubt := slices.IndexFunc(c.text, func(s string) bool { return isDottedQuad(s) && isNumber(s) })
	if doubt < 0 {
		return false, nil
	}
	plain, dotted, onlyAddresses := 0, 0, 0
	for _, cell := range c.text {
		switch address, number := isDottedQuad(cell), isNumber(cell); {
		case address && !number:
			onlyAddresses++
		case number && !address && strings.Contains(cell, "."):
			dotted++
		case number && !address:
			plain++
		}
	}
	switch {
	case dotted > onlyAddresses:
		return false, nil
	case plain > 0:
		return false, fmt.Errorf("%s could be an IP address or have grouped thousands: give -type string or -type int64", c.at(doubt))
	case onlyAddresses == 0:
		r.notef("%s is read as an IP address, a string; if the points group thousands, give -type int64", c.at(doubt))
	}
	return true, nil
}

// noteThousands tells the user if marks were dropped from the cells, and how else to read them.
func (r *reader) noteThousands(c cells, normal []string) {
	for i, cell := range c.text {
		mark := thousandsMark(cell, normal[i])
		if mark == "" {
			continue
		}
		otherwise := "-type string keeps it as text"
		if c.label == "" && (mark == " " || mark == ",") {
			otherwise = fmt.Sprintf("if it is several columns, give -separator '%s' and -columns", mark)
		}
		r.notef("%s is read as %s, with grouped thousands; %s", c.at(i), normal[i], otherwise)
		return
	}
}

// thousandsMark returns the mark that groups the digits of cell, given its normal form, or "".
func thousandsMark(cell, normal string) string {
	const digits = "0123456789"
	first := strings.IndexAny(cell, digits)
	if first < 0 {
		return ""
	}
	_, normal = cutSign(normal)
	whole := len(normal) - len(strings.TrimLeft(normal, digits))
	rest := strings.TrimLeft(cell[first:], digits)
	if firstGroup := len(cell[first:]) - len(rest); firstGroup >= whole {
		return ""
	}
	return rest[:strings.IndexAny(rest, digits)]
}
