package keyfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const orAsText = "fix it, or give -type string to read the keys as text"

// meantAsNumbers reports whether the cells that are not numbers are few enough to be mistakes.
func meantAsNumbers(numbers, others int) bool {
	return numbers > 0 && (numbers >= 3*others || (others <= 2 && numbers >= others))
}

// convert gives a column its type: want, unless that is undetected.
func (r *reader) convert(c cells, want Type) (Column, error) {
	if want == String {
		return Column{Type: String, Strings: c.text}, nil
	}
	numbers, others, firstOther := 0, 0, 0
	for i, cell := range c.text {
		if isNumber(cell) {
			numbers++
		} else if strings.TrimSpace(cell) != "" && !isNonFinite(cell) {
			if others++; others == 1 {
				firstOther = i
			}
		}
	}
	if want == undetected && !meantAsNumbers(numbers, others) {
		if numbers > others/10 && !isDottedQuad(c.text[firstOther]) {
			r.notef("%s is one of %d cells that are not numbers, so the %d that are count as strings too", c.at(firstOther), others, numbers)
		}
		return r.toStrings(c)
	}
	if want == undetected {
		if addresses, err := r.areAddresses(c); err != nil {
			return Column{}, err
		} else if addresses {
			return r.toStrings(c)
		}
	}
	return r.toNumbers(c, want)
}

func (r *reader) toNumbers(c cells, want Type) (Column, error) {
	normal, err := r.normalize(c, want)
	if err != nil {
		return Column{}, err
	}
	r.noteThousands(c, normal)
	given := want != undetected
	if !given {
		if want, err = r.numberType(c, normal); err != nil {
			return Column{}, err
		}
	}
	column := Column{Type: want}
	switch want {
	case Uint:
		column.Uints, err = parseAll(c, normal, want, func(s string) (uint64, error) { return strconv.ParseUint(s, 10, 64) })
	case Int:
		column.Ints, err = parseAll(c, normal, want, func(s string) (int64, error) { return strconv.ParseInt(s, 10, 64) })
	default:
		column.Floats, err = parseAll(c, normal, want, func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })
	}
	if err != nil || want != Float {
		return column, err
	}
	if merged := checkDistinctFloats(c, normal, column.Floats); merged != nil {
		if !given {
			return Column{}, fmt.Errorf("%w: give -type string for two keys, or -type float64 for one", merged)
		}
		r.notef("%v, so they are one key; -type string keeps them apart", merged)
	}
	return column, nil
}

func parseAll[T uint64 | int64 | float64](c cells, normal []string, t Type, parse func(string) (T, error)) ([]T, error) {
	values := make([]T, len(normal))
	for i, s := range normal {
		var err error
		if values[i], err = parse(s); err != nil {
			return nil, fmt.Errorf("%s does not fit the keys' type, %s: fix it, or give another -type", c.at(i), t)
		}
	}
	return values, nil
}

// toStrings keeps cells as they are, but for spaces that pad every one of them.
func (r *reader) toStrings(c cells) (Column, error) {
	if i := slices.IndexFunc(c.text, func(s string) bool { return !utf8.ValidString(s) }); i >= 0 {
		return Column{}, fmt.Errorf("%s is not UTF-8: save the file as UTF-8, or give -type string to take its bytes as they are", c.at(i))
	}
	i := slices.IndexFunc(c.text, func(s string) bool { return strings.TrimSpace(s) != s })
	switch {
	case i < 0:
	case slices.ContainsFunc(c.text, func(s string) bool { return s != "" && strings.TrimSpace(s) == s }):
		r.notef("%s starts or ends with a space, which is kept: it is part of a string", c.at(i))
	default:
		r.notef("%s is padded with spaces like all the others, so they are dropped; -type string keeps them", c.at(i))
		for i := range c.text {
			c.text[i] = strings.TrimSpace(c.text[i])
		}
	}
	return Column{Type: String, Strings: c.text}, nil
}

// normalize reads all the cells in the one notation that suits them.
func (r *reader) normalize(c cells, want Type) ([]string, error) {
	point, pointErr := decimalPoint.normalizeAll(c)
	if !slices.ContainsFunc(c.text, func(s string) bool { return strings.ContainsAny(s, ".,") }) {
		return point, pointErr
	}
	comma, commaErr := decimalComma.normalizeAll(c)
	hasComma := slices.IndexFunc(c.text, func(s string) bool { return strings.Contains(s, ",") })
	switch {
	case pointErr != nil && commaErr != nil && len(comma) > len(point):
		return nil, commaErr
	case commaErr != nil:
		return point, pointErr
	case pointErr != nil && hasComma >= 0 && c.label == "" && want == undetected:
		return nil, fmt.Errorf("%s could be a decimal fraction or two columns: give -type float64, or -columns", c.at(hasComma))
	case pointErr != nil:
		return comma, nil
	}
	// Every mark has three digits after it, as in 1,234 or 1.234.
	asFraction, asThousands := point, comma
	if hasComma >= 0 {
		asFraction, asThousands = comma, point
	}
	marked := func(s string) bool { return strings.ContainsAny(s, ".,") }
	doubt := c.at(slices.IndexFunc(c.text, marked))
	switch {
	case want == Float:
		return asFraction, nil
	case want != undetected:
		return asThousands, nil
	case hasComma < 0 && !slices.ContainsFunc(c.text, func(s string) bool { return !marked(s) }):
		r.notef("%s is read as a fraction; if the point groups thousands, give -type int64", doubt)
		return asFraction, nil
	}
	return nil, fmt.Errorf("%s could have a fraction or grouped thousands: give -type float64 or -type int64 (or -columns, if it is two)", doubt)
}

// normalizeAll returns the cells up to the first that is not a number in this notation.
func (n notation) normalizeAll(c cells) ([]string, error) {
	normal := make([]string, len(c.text))
	for i, cell := range c.text {
		switch normal[i] = n.normalize(cell); {
		case normal[i] != "":
		case isNonFinite(cell):
			normal[i] = strings.TrimSpace(cell)
		case strings.TrimSpace(cell) == "":
			return normal[:i], fmt.Errorf("%s is empty, among numbers: %s", c.at(i), orAsText)
		default:
			return normal[:i], fmt.Errorf("%s is not a number like the other keys: %s (-skip leaves out a heading)", c.at(i), orAsText)
		}
	}
	return normal, nil
}

// numberType picks the type that holds all the numbers without merging any two.
func (r *reader) numberType(c cells, normal []string) (Type, error) {
	first := slices.IndexFunc(normal, func(s string) bool { return !isWhole(s) })
	if first >= 0 {
		return Float, r.checkFloats(c, normal, first)
	}
	if err := r.checkLeadingZeros(c, normal); err != nil {
		return undetected, err
	}
	if slices.ContainsFunc(normal, func(s string) bool { return s[0] == '-' }) {
		return Int, nil
	}
	return Uint, nil
}

// checkFloats refuses to turn integers into floats for the sake of damaged
// cells. first is the first cell that is not an integer.
func (r *reader) checkFloats(c cells, normal []string, first int) error {
	const orAsFloats = "fix it, or give -type float64"
	whole, fractions := 0, 0
	for i, s := range normal {
		f, _ := strconv.ParseFloat(s, 64) // parseAll reports a number out of range
		switch {
		case isWhole(s) && math.Abs(f) > 1<<53-1:
			return fmt.Errorf("%s is not an integer, and as a float the one on line %d would be rounded: %s", c.at(first), c.lines[i], orAsFloats)
		case isWhole(s):
			whole++
		case f != math.Trunc(f) && !math.IsNaN(f):
			fractions++
		}
	}
	switch {
	case fractions == 0 && isNonFinite(normal[first]):
		return fmt.Errorf("%s is not an integer like the other keys: %s", c.at(first), orAsFloats)
	case fractions == 0:
		return fmt.Errorf("%s looks like an integer that a spreadsheet has rounded: %s", c.at(first), orAsFloats)
	case whole > fractions:
		r.notef("%s is not an integer, so all the keys are read as floats", c.at(first))
	}
	return nil
}
