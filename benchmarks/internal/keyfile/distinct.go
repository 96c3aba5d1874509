package keyfile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// The checks here keep cells that differ from silently becoming one key.

// checkLeadingZeros refuses codes such as 007 and 7, which are one key only if they are numbers.
func (r *reader) checkLeadingZeros(c cells, normal []string) error {
	padded := slices.IndexFunc(normal, func(s string) bool {
		_, digits := cutSign(s)
		return len(digits) > 1 && digits[0] == '0'
	})
	if padded < 0 {
		return nil
	}
	seen := make(map[string]int)
	for i, s := range normal {
		sign, digits := cutSign(s)
		value := strings.TrimLeft(digits, "0")
		if value != "" {
			value = sign + value
		}
		if j, ok := seen[value]; ok && normal[j] != s {
			return fmt.Errorf("%s differs from line %d only in leading zeros: give -type int64 or -type string", c.at(i), c.lines[j])
		}
		seen[value] = i
	}
	r.notef("%s is read as a number; -type string keeps its leading zeros", c.at(padded))
	return nil
}

// checkDistinctFloats refuses cells that are one float, but may be meant as two keys.
func checkDistinctFloats(c cells, normal []string, floats []float64) error {
	first := make(map[float64]int, len(floats))
	for i, f := range floats {
		j, seen := first[f]
		if !seen && !math.IsNaN(f) {
			first[f] = i
		}
		if !seen || c.text[i] == c.text[j] {
			continue
		}
		a, b := normal[i], normal[j]
		switch {
		case significantDigits(a) != significantDigits(b), f == 0 && a != b && significantDigits(a) != "":
			return fmt.Errorf("%s differs from line %d by less than a float64 can hold", c.at(i), c.lines[j])
		case strings.Contains(a+b, "e") || isNonFinite(a): // two ways to write one number
		case a != b:
			return fmt.Errorf("%s differs from line %d only in leading zeros", c.at(i), c.lines[j])
		case !isWhole(a) && trailingZeros(c.text[i]) != trailingZeros(c.text[j]):
			return fmt.Errorf("%s differs from line %d only in trailing zeros, as versions can", c.at(i), c.lines[j])
		}
	}
	return nil
}

func digitsOf(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(c rune) bool { return !unicode.IsDigit(c) }), "")
}

// significantDigits returns what is left of a normalized number without its sign and scale.
func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(number, "e")
	return strings.Trim(digitsOf(mantissa), "0")
}

func trailingZeros(cell string) int {
	digits := digitsOf(cell)
	return len(digits) - len(strings.TrimRight(digits, "0"))
}
