package keyfile

import (
	"slices"
	"strings"
)

// A notation is a way to write numbers.
type notation struct{ decimal, thousands string }

var (
	decimalPoint = notation{decimal: ".", thousands: ","}
	decimalComma = notation{decimal: ",", thousands: "."}

	// neutralMarks group thousands in either notation.
	neutralMarks = []string{" ", "\u00a0", "\u202f", "\u2009", "'", "’"}
	// nonFinite are the floats that have no digits.
	nonFinite = []string{"nan", "inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"}
)

// isNumber reports whether cell is a finite number in some notation.
func isNumber(cell string) bool {
	return decimalPoint.normalize(cell) != "" || decimalComma.normalize(cell) != ""
}

func isNonFinite(cell string) bool {
	cell = strings.TrimSpace(cell)
	return slices.ContainsFunc(nonFinite, func(s string) bool { return len(s) == len(cell) && strings.EqualFold(s, cell) })
}

func isDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

// normalize rewrites a finite number as strconv reads it, and returns "" for
// anything else. A whole number loses a fraction of zeros, which spreadsheets add.
func (n notation) normalize(cell string) string {
	if isDigits(cell) {
		return cell
	}
	s := strings.TrimSpace(cell)
	// Spreadsheets keep long numbers from being rounded by writing '123 or ="123".
	if inner, ok := strings.CutPrefix(s, `="`); ok {
		s = strings.TrimSuffix(inner, `"`)
	} else if inner, ok := strings.CutPrefix(s, "'"); ok {
		s = strings.TrimSuffix(inner, "'")
	}
	sign, s := cutSign(s)
	if s == "" || (!isDigits(s[:1]) && s[:1] != n.decimal) || strings.HasSuffix(s, ",") {
		return ""
	}
	exponent := ""
	if at := strings.IndexAny(s, "eE"); at >= 0 {
		expSign, digits := cutSign(s[at+1:])
		if !isDigits(digits) {
			return ""
		}
		s, exponent = s[:at], "e"+expSign+digits
	}
	whole, fraction, _ := strings.Cut(s, n.decimal)
	if whole == "" && fraction != "" {
		whole = "0"
	}
	if whole = n.ungroup(whole); whole == "" || (fraction != "" && !isDigits(fraction)) {
		return ""
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		fraction = "." + fraction
	}
	if whole == "0" && fraction == "" {
		sign = ""
	}
	return sign + whole + fraction + exponent
}

func cutSign(s string) (sign, rest string) {
	for _, minus := range []string{"-", "−"} {
		if rest, ok := strings.CutPrefix(s, minus); ok {
			return "-", rest
		}
	}
	return "", strings.TrimPrefix(s, "+")
}

// ungroup returns the digits of a whole number that may be grouped in threes, or "".
func (n notation) ungroup(s string) string {
	if isDigits(s) {
		return s
	}
	mark := n.thousands
	if at := slices.IndexFunc(neutralMarks, func(m string) bool { return strings.Contains(s, m) }); at >= 0 {
		mark = neutralMarks[at]
	}
	groups := strings.Split(s, mark)
	for i, g := range groups {
		if !isDigits(g) || len(g) > 3 || (i > 0 && len(g) < 3) || (i == 0 && g[0] == '0') {
			return ""
		}
	}
	return strings.Join(groups, "")
}

// isWhole reports whether a normalized number is an integer, written out in full.
func isWhole(number string) bool {
	return isDigits(strings.TrimPrefix(number, "-"))
}
