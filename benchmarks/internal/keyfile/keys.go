package keyfile

import (
	"cmp"
	"encoding/binary"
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

// A Column holds one value for each key, in the slice that Type names.
type Column struct {
	Type    Type
	Uints   []uint64
	Ints    []int64
	Floats  []float64
	Strings []string
}

// Keys are a file's keys in file order, repeats included. There is at least one.
type Keys struct {
	Name    string   // the path, or "standard input"
	Columns []Column // more than one for a multi-column key
	Notes   []string // decisions that the user should see, such as a skipped header
}

// Len returns the number of keys.
func (k *Keys) Len() int {
	c := &k.Columns[0]
	return len(c.Uints) + len(c.Ints) + len(c.Floats) + len(c.Strings)
}

// TypeName returns the key's type, such as "uint64" or "(string, int64)".
func (k *Keys) TypeName() string {
	return k.tuple(func(c Column) string { return string(c.Type) })
}

// Format returns the ith key as text on one line, with strings quoted.
func (k *Keys) Format(i int) string {
	return k.tuple(func(c Column) string {
		switch c.Type {
		case Uint:
			return strconv.FormatUint(c.Uints[i], 10)
		case Int:
			return strconv.FormatInt(c.Ints[i], 10)
		case Float:
			return strconv.FormatFloat(c.Floats[i], 'g', -1, 64)
		}
		return strconv.Quote(c.Strings[i])
	})
}

func (k *Keys) tuple(describe func(Column) string) string {
	var parts []string
	for _, c := range k.Columns {
		parts = append(parts, describe(c))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// Joined returns each key as one string that sorts as the key does.
func (k *Keys) Joined() []string {
	joined, parts := make([]string, k.Len()), make([]string, len(k.Columns))
	for i := range joined {
		for j, c := range k.Columns {
			if c.Type == String {
				parts[j] = c.Strings[i] // which has no zero byte if there are several columns
			} else {
				parts[j] = string(binary.BigEndian.AppendUint64(nil, c.word(i)))
			}
		}
		joined[i] = strings.Join(parts, "\x00")
	}
	return joined
}

// word returns a number as one that sorts as it does. NaN is the least, and -0 is 0.
func (c *Column) word(i int) uint64 {
	const sign = 1 << 63
	switch {
	case c.Type == Uint:
		return c.Uints[i]
	case c.Type == Int:
		return uint64(c.Ints[i]) ^ sign
	case c.Floats[i] < 0:
		return ^math.Float64bits(c.Floats[i])
	case c.Floats[i] >= 0:
		return math.Float64bits(c.Floats[i]) | sign
	}
	return 0
}

// Distinct returns the position of one occurrence of each key, in key order.
func (k *Keys) Distinct() []int {
	compare := func(i, j int) int { return cmp.Compare(k.Columns[0].word(i), k.Columns[0].word(j)) }
	if len(k.Columns) > 1 || k.Columns[0].Type == String {
		joined := k.Joined()
		compare = func(i, j int) int { return strings.Compare(joined[i], joined[j]) }
	}
	order := make([]int, k.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, compare)
	return slices.CompactFunc(order, func(i, j int) bool { return compare(i, j) == 0 })
}
