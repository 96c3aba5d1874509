package keyfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Type is the Go type of a column's values.
type Type string

// The types of a column. Integers are Uint unless one is negative.
const (
	Uint   Type = "uint64"
	Int    Type = "int64"
	Float  Type = "float64"
	String Type = "string"

	undetected Type = ""
)

// Keys are a file's keys in file order, repeats included. There is at least one.
type Keys struct {
	Name    string   // the path, or "standard input"
	Types   []Type   // of each column
	Words   []uint64 // a single column of numbers, as words that sort as they do
	Strings []string // any other keys; several columns are joined so that they sort as the key does
	Notes   []string // decisions that the user should see, such as a skipped header
}

const signBit = 1 << 63

// word parses a number. NaN becomes the least word, and -0 the same as 0.
func (t Type) word(cell string) (uint64, error) {
	switch t {
	case Uint:
		return strconv.ParseUint(strings.TrimPrefix(cell, "+"), 10, 64)
	case Int:
		n, err := strconv.ParseInt(cell, 10, 64)
		return uint64(n) ^ signBit, err
	}
	x, err := strconv.ParseFloat(cell, 64)
	if math.IsNaN(x) {
		return 0, err
	} else if x < 0 {
		return ^math.Float64bits(x), err
	}
	return math.Float64bits(x) | signBit, err
}

// IntOf returns the Int that a word stands for.
func IntOf(word uint64) int64 { return int64(word ^ signBit) }

// FloatOf returns the Float that a word stands for.
func FloatOf(word uint64) float64 {
	if word < signBit {
		return math.Float64frombits(^word)
	}
	return math.Float64frombits(word ^ signBit)
}

func (t Type) format(word uint64) string {
	return fmt.Sprint(map[Type]any{Uint: word, Int: IntOf(word), Float: FloatOf(word)}[t])
}

// Len returns the number of keys.
func (k *Keys) Len() int { return len(k.Words) + len(k.Strings) }

// Type returns what the keys are measured as.
func (k *Keys) Type() Type {
	if len(k.Types) > 1 {
		return String
	}
	return k.Types[0]
}

// Distinct returns each key once, in order.
func (k *Keys) Distinct() *Keys {
	distinct := *k
	distinct.Words = slices.Compact(slices.Sorted(slices.Values(k.Words)))
	distinct.Strings = slices.Compact(slices.Sorted(slices.Values(k.Strings)))
	return &distinct
}

// TypeName returns the columns' types, such as "uint64" or "(string, int64)".
func (k *Keys) TypeName() string {
	return k.tuple(func(t Type) string { return string(t) })
}

// Format returns the ith key as text on one line, with strings quoted.
func (k *Keys) Format(i int) string {
	if k.Type() != String {
		return k.Type().format(k.Words[i])
	} else if len(k.Types) == 1 {
		return strconv.Quote(k.Strings[i])
	}
	rest := k.Strings[i] + "\x00"
	return k.tuple(func(t Type) (cell string) {
		if t == String {
			cell, rest, _ = strings.Cut(rest, "\x00")
			return strconv.Quote(cell)
		}
		cell, rest = rest[:8], rest[9:]
		return t.format(binary.BigEndian.Uint64([]byte(cell)))
	})
}

func (k *Keys) tuple(describe func(Type) string) string {
	var parts []string
	for _, t := range k.Types {
		parts = append(parts, describe(t))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
