package keyenc

import (
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// The numeric option of x/text misplaces zeros and some scripts' digits, so
// each run of digits is instead respelled to sort by value as ordinary text:
// a mark, the count of its digits, then the digits without leading zeros.
//
//	0 → ৴0    007 → ৴17    ٤٢ → ৴242    1234567890 → ৴92101234567890
//
// A count of longCount or more is written as longCount, then as a number itself.
const (
	// numberMark is the lowest numeral in the tables, which is where CLDR puts
	// numbers: after symbols, and before numerals such as ½ and ².
	numberMark = "\u09f4"
	longCount  = 9
)

// appendSpellingNumbers appends s with each run of decimal digits respelled.
func appendSpellingNumbers(dst []byte, s string) []byte {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if !unicode.IsDigit(r) {
			dst, s = append(dst, s[:size]...), s[size:]
			continue
		}
		dst = append(dst, numberMark...)
		start, count := len(dst), 0
		for ; unicode.IsDigit(r); r, size = utf8.DecodeRuneInString(s) {
			if count > MaxBytes {
				count++ // the digit itself would lie past the end of any key
			} else if digit := asciiDigit(r); digit != '0' || count > 0 {
				dst, count = append(dst, digit), count+1
			}
			s = s[size:]
		}
		dst = insertCount(dst, start, count)
	}
	return dst
}

// insertCount inserts the spelling of count at text[at].
func insertCount(text []byte, at, count int) []byte {
	if count < longCount {
		return slices.Insert(text, at, '0'+byte(count))
	}
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(count), 10)
	text = insertCount(slices.Insert(text, at, digits...), at, len(digits))
	return slices.Insert(text, at, '0'+longCount)
}

// asciiDigit relies on Unicode keeping each script's digits together, from 0 to 9.
func asciiDigit(r rune) byte {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + byte((r-zero)%10)
}
