package keyfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	// anySpelling matches numbers as people and spreadsheets write them.
	anySpelling = regexp.MustCompile(`^[-+−'="($€£ ]*((\d+([,.'’_\pZ]\d{2,3})*([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?|NaN|Inf)[")%€\pZ]*$`)
	// plainSpelling matches those that have no other reading: no +, leading zero or grouping.
	plainSpelling = regexp.MustCompile(`^-?((0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|NaN|\+?Inf)$`)
	thousands     = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
	dotted        = regexp.MustCompile(`\.\d{1,2}\.`) // as in versions and dates
)

func isPlainInteger(cell string) bool {
	digits := strings.TrimPrefix(cell, "-")
	return cell == "0" || digits != "" && digits[0] != '0' && !strings.ContainsFunc(digits, func(c rune) bool { return c < '0' || c > '9' })
}

func looksNumeric(cell string) bool {
	if isPlainInteger(cell) {
		return true
	}
	if !anySpelling.MatchString(cell) || dotted.MatchString(cell) {
		return false
	}
	_, notAnAddress := netip.ParseAddr(cell)
	return notAnAddress != nil
}

func cellError(r row, column int, fault string) error {
	place := fmt.Sprint("line ", r.line)
	if len(r.cells) > 1 {
		place += fmt.Sprint(", column ", column+1)
	}
	return fmt.Errorf("%s: %.60q %s", place, r.cells[column], fault)
}

// convert parses the chosen columns of each row, as the types given or else detected.
func (r *reader) convert(rows []row, chosen []int) (err error) {
	for i, column := range chosen {
		t := r.givenType(i)
		if t == undetected {
			if t, err = detect(rows, column); err != nil {
				return err
			}
		}
		r.keys.Types = append(r.keys.Types, t)
	}
	cells := make([]string, len(chosen))
	for _, row := range rows {
		var word uint64
		for i, t := range r.keys.Types {
			cells[i] = row.cells[chosen[i]]
			if t == String {
				continue
			}
			if word, err = t.word(cells[i]); err != nil {
				return cellError(row, chosen[i], fmt.Sprintf("is not a plain %s (%v): rewrite it, or give -type string", t, errors.Unwrap(err)))
			}
			cells[i] = string(binary.BigEndian.AppendUint64(nil, word))
		}
		if r.keys.Type() == String {
			r.keys.Strings = append(r.keys.Strings, strings.Join(cells, "\x00"))
		} else {
			r.keys.Words = append(r.keys.Words, word)
		}
	}
	return nil
}

// detect finds a column's type. It is numeric if about three quarters of its cells
// are numbers. A few bad cells do not turn numbers into strings: they are errors.
func detect(rows []row, column int) (Type, error) {
	numbers := 0
	for _, r := range rows {
		if looksNumeric(r.cells[column]) {
			numbers++
		} else if !utf8.ValidString(r.cells[column]) {
			return "", cellError(r, column, "is not UTF-8: -type string takes its bytes as they are")
		}
	}
	if others := len(rows) - numbers; others > numbers || others > 2 && 3*others > numbers {
		return String, nil
	}
	found := Uint
	for _, r := range rows {
		switch cell := r.cells[column]; {
		case isPlainInteger(cell):
			if cell[0] == '-' && found == Uint {
				found = Int
			}
		case plainSpelling.MatchString(cell):
			found = Float
		case looksNumeric(cell):
			return "", cellError(r, column, "could be text, several columns or a number: give -type string, -columns, or the number's -type if Go can parse it")
		default:
			return "", cellError(r, column, "is not a number, as most are: give -type string, or -skip or -comments to leave it out")
		}
	}
	if found == Float {
		return Float, checkFloats(rows, column)
	}
	return found, nil
}

// checkFloats refuses plain decimals that may be meant as something else: 1.9
// with 1.10 as versions, 1.234 among integers as thousands, or 42.0 as an integer.
func checkFloats(rows []row, column int) error {
	var sample, padded *row // a cell that is not an integer, and one whose fraction ends in 0
	hasFraction, allThousands := false, true
	spellings, decimals := map[float64]string{}, map[int]bool{}
	for i, r := range rows {
		cell := r.cells[column]
		x, _ := strconv.ParseFloat(cell, 64) // convert reports a number that is out of range
		if other, seen := spellings[x]; seen && other != cell {
			return cellError(r, column, fmt.Sprintf("is the same float64 as %q: give -type string for two keys, or -type float64 for one", other))
		}
		spellings[x] = cell
		if isPlainInteger(cell) {
			continue
		}
		_, fraction, _ := strings.Cut(cell, ".")
		if len(fraction) > 1 && strings.HasSuffix(fraction, "0") && !strings.ContainsAny(cell, "eE") {
			padded = &rows[i]
		}
		if fraction != "" {
			decimals[len(fraction)] = true
		}
		sample, allThousands = &rows[i], allThousands && thousands.MatchString(cell)
		hasFraction = hasFraction || math.Abs(x-math.Trunc(x)) > 0
	}
	switch {
	case allThousands:
		return cellError(*sample, column, "could have a fraction or grouped thousands: give -type float64, or remove the points")
	case !hasFraction:
		return cellError(*sample, column, "could be a float, or an integer that a spreadsheet has changed: give -type float64, or rewrite it")
	case padded != nil && len(decimals) > 1:
		return cellError(*padded, column, "could be a number or a version: give -type float64 or -type string")
	}
	return nil
}
