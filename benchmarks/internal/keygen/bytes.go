package keygen

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
)

// UUIDs returns n distinct random 16-byte keys in ascending order.
func UUIDs(n int, seed uint64) [][16]byte {
	keys := make([][16]byte, n)
	rng := NewRand(seed, 0)
	for i := range keys {
		binary.BigEndian.PutUint64(keys[i][:8], rng.Uint64())
		binary.BigEndian.PutUint64(keys[i][8:], Mix(uint64(i))) // one to one, so no key repeats
	}
	slices.SortFunc(keys, func(a, b [16]byte) int { return bytes.Compare(a[:], b[:]) })
	return keys
}

// Paths returns n distinct keys like "/kora/belimu/tasen/rovi-1042" in
// ascending order. Neighbours share most of their bytes, as the names of files do.
func Paths(n int, seed uint64) []string {
	keys := make([]string, n)
	rng := NewRand(seed, 0)
	var path []byte
	for i := range keys {
		path = path[:0]
		name := seed
		for _, fanOut := range [...]uint64{12, 40, 60, 1000} {
			name = Mix(name + rng.Uint64N(fanOut))
			path = appendWord(append(path, '/'), name)
		}
		keys[i] = string(strconv.AppendInt(append(path, '-'), int64(i), 10))
	}
	slices.Sort(keys)
	return keys
}

// Words returns n distinct keys like "belimu", of 4 to 10 letters, in ascending order.
func Words(n int, seed uint64) []string {
	words, rng := make([]string, 0, n), NewRand(seed, 0)
	for len(words) < n {
		for len(words) < n {
			word := appendWord(nil, rng.Uint64())
			ending := appendWord(nil, rng.Uint64())[:rng.IntN(3)]
			words = append(words, string(word)+string(ending))
		}
		slices.Sort(words)
		words = slices.Compact(words)
	}
	return words
}

// Rows returns n distinct rows of six columns in ascending order. The leading
// columns repeat, as those of an address do.
func Rows(n int, seed uint64) [][6]string {
	rows := make([][6]string, n)
	for i, path := range Paths(n, seed) {
		// '-' and '/' sort before every letter, so the columns order as the paths did.
		columns := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '-' })
		rows[i] = [6]string{columns[0], columns[1], "", columns[2], columns[3], columns[4]}
	}
	return rows
}

// appendWord appends the two to four syllables that bits selects.
func appendWord(dst []byte, bits uint64) []byte {
	const consonants, vowels = "bcdfghklmnprstvz", "aeio"
	for range 2 + bits%3 {
		bits >>= 8
		dst = append(dst, consonants[bits&15], vowels[bits>>4&3])
	}
	return dst
}
