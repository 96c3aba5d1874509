package keyenc

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A sort key lists the weights of a whole text at one level, then at the next:
//
//	letters 00 00 accents 00 00 variants 00 punctuation
//
// A weaker collation stops early. The level of capitals is not x/text's: it goes
// before the variants, with a zero after it, for the languages that put capitals first.
type levels [levelCount][]byte

const (
	letterLevel = iota
	accentLevel
	capitalLevel
	variantLevel
	punctuationLevel
	levelCount
)

const (
	// pieceBytes is how much of a long text is collated at once.
	pieceBytes = MaxBytes
	// contextBytes covers the longest run of characters that the tables weigh together.
	contextBytes = 128
)

// keyByLevels is key, with the level of capitals if that is wanted. It collates a
// piece at a time and keeps only the start of each level, so a text of any length
// takes little memory, and the first MaxBytes+1 bytes of the result are right.
func (w *collator) keyByLevels(s string) []byte {
	all := &w.gathered
	for level := range all {
		all[level] = all[level][:0]
	}
	last := letterLevel
	for more := true; more; more = s != "" && len(all[letterLevel]) <= MaxBytes {
		n := w.firstPiece(s)
		var piece levels
		piece, last = splitLevels(w.key(s[:n]))
		for level, weights := range piece {
			switch {
			case level == accentLevel && w.backwards:
				all[level] = slices.Insert(all[level][:min(len(all[level]), MaxBytes+1)], 0, weights...)
			case len(all[level]) > MaxBytes:
			case level == capitalLevel && w.upperFirst:
				all[level] = appendCapitals(all[level], s[:n])
			default:
				all[level] = append(all[level], weights...)
			}
		}
		s = s[n:]
	}
	w.joined = w.appendLevels(w.joined[:0], last)
	return w.joined
}

// appendLevels joins the gathered levels, up to and including last.
func (w *collator) appendLevels(key []byte, last int) []byte {
	all := &w.gathered
	key = append(key, all[letterLevel]...)
	if last >= accentLevel {
		key = append(append(key, 0, 0), all[accentLevel]...)
	}
	if last >= variantLevel {
		key = append(key, 0, 0)
		if w.upperFirst {
			key = append(append(key, all[capitalLevel]...), 0)
		}
		key = append(key, all[variantLevel]...)
	}
	if last >= punctuationLevel {
		key = append(append(key, 0), all[punctuationLevel]...)
	}
	return key
}

// splitLevels returns the levels of one of x/text's sort keys, and which is its last.
func splitLevels(key []byte) (split levels, last int) {
	for _, last = range [...]int{letterLevel, accentLevel, variantLevel} {
		width, n := 2, 0 // of a weight, and of the zero that ends the level
		if last == variantLevel {
			width = 1
		}
		for n < len(key) && key[n]|key[n+width-1] != 0 {
			if last == letterLevel && key[n] >= 0x80 {
				n++ // a large weight has three bytes
			}
			n += width
		}
		split[last] = key[:n]
		if n == len(key) {
			return split, last
		}
		key = key[n+width:]
	}
	split[punctuationLevel] = key
	return split, punctuationLevel
}

// appendCapitals appends a weight for each letter, the lower one for a capital.
func appendCapitals(dst []byte, s string) []byte {
	const capital, small = 2, 3 // which need no escape
	for _, r := range s {
		if unicode.IsUpper(r) {
			dst = append(dst, capital)
		} else if unicode.IsLetter(r) {
			dst = append(dst, small)
		}
	}
	return dst
}

// firstPiece returns where to cut s so that no letter or number is split, such as Czech "ch".
func (w *collator) firstPiece(s string) int {
	cut := pieceBytes
	for range contextBytes {
		cut = w.nextBoundary(s, cut)
		if cut == len(s) {
			break
		}
		before, after := s[cut-contextBytes:cut], s[cut:min(cut+contextBytes, len(s))]
		if w.weighsApart(before, after, s[cut-len(before):cut+len(after)]) {
			break
		}
	}
	return cut
}

// nextBoundary returns the first place after i that is inside no character or number.
func (w *collator) nextBoundary(s string, i int) int {
	i++
	for skipped := 1; i < len(s) && !utf8.RuneStart(s[i]) && skipped < utf8.UTFMax; skipped++ {
		i++
	}
	for w.numeric && i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if !unicode.IsDigit(r) {
			break
		}
		i += size
	}
	return min(i, len(s))
}

// weighsApart reports whether two texts have the same weights apart as together.
func (w *collator) weighsApart(before, after, together string) bool {
	a, _ := splitLevels(w.key(before))
	b, _ := splitLevels(w.anotherKey(after))
	whole, _ := splitLevels(w.anotherKey(together))
	if w.backwards {
		a[accentLevel], b[accentLevel] = b[accentLevel], a[accentLevel]
	}
	for level := range whole {
		if rest, ok := bytes.CutPrefix(whole[level], a[level]); !ok || !bytes.Equal(rest, b[level]) {
			return false
		}
	}
	return true
}
