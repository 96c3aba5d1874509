package keyfile

import (
	"cmp"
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

func parseType(name string) (Type, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	for _, t := range []Type{Uint, Int, Float, String} {
		if name == string(t) || name+"64" == string(t) {
			return t, nil
		}
	}
	return undetected, fmt.Errorf("no type %q: want uint64, int64, float64 or string", name)
}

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
	return k.tuple(func(c *Column) string { return string(c.Type) })
}

// Format returns the ith key as text on one line, with strings quoted.
func (k *Keys) Format(i int) string {
	return k.tuple(func(c *Column) string { return c.format(i) })
}

func (k *Keys) tuple(describe func(*Column) string) string {
	parts := make([]string, len(k.Columns))
	for i := range k.Columns {
		parts[i] = describe(&k.Columns[i])
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// Rows returns each key as one string a column. A number becomes eight bytes
// that sort as it does, so comparing rows bytewise gives the keys' order.
func (k *Keys) Rows() [][]string {
	width := len(k.Columns)
	cells := make([]string, 0, k.Len()*width)
	rows := make([][]string, k.Len())
	for i := range rows {
		for j := range k.Columns {
			cells = append(cells, k.Columns[j].sortable(i))
		}
		rows[i] = slices.Clip(cells[i*width:])
	}
	return rows
}

// Joined returns each key as one string that sorts as the key does.
func (k *Keys) Joined() []string {
	if c := &k.Columns[0]; len(k.Columns) == 1 && c.Type == String {
		return slices.Clone(c.Strings)
	}
	joined := make([]string, k.Len())
	for i, row := range k.Rows() {
		for j := range row {
			row[j] = strings.ReplaceAll(row[j], "\x00", "\x00\xff")
		}
		joined[i] = strings.Join(row, "\x00\x01")
	}
	return joined
}

// Distinct returns the position of one occurrence of each key, in key order.
func (k *Keys) Distinct() []int {
	order := make([]int, k.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, k.compare)
	return slices.CompactFunc(order, func(i, j int) bool { return k.compare(i, j) == 0 })
}

func (k *Keys) compare(i, j int) int {
	for c := range k.Columns {
		if order := k.Columns[c].compare(i, j); order != 0 {
			return order
		}
	}
	return 0
}

func (c *Column) compare(i, j int) int {
	switch c.Type {
	case Uint:
		return cmp.Compare(c.Uints[i], c.Uints[j])
	case Int:
		return cmp.Compare(c.Ints[i], c.Ints[j])
	case Float:
		return cmp.Compare(c.Floats[i], c.Floats[j])
	default:
		return strings.Compare(c.Strings[i], c.Strings[j])
	}
}

func (c *Column) format(i int) string {
	switch c.Type {
	case Uint:
		return strconv.FormatUint(c.Uints[i], 10)
	case Int:
		return strconv.FormatInt(c.Ints[i], 10)
	case Float:
		return strconv.FormatFloat(c.Floats[i], 'g', -1, 64)
	default:
		return strconv.Quote(c.Strings[i])
	}
}

func (c *Column) sortable(i int) string {
	const sign = 1 << 63
	var bits uint64
	switch c.Type {
	case Uint:
		bits = c.Uints[i]
	case Int:
		bits = uint64(c.Ints[i]) ^ sign
	case Float: // NaN stays 0, and -0 joins +0
		if f := c.Floats[i]; f < 0 {
			bits = ^math.Float64bits(f)
		} else if f >= 0 {
			bits = math.Float64bits(f) | sign
		}
	default:
		return c.Strings[i]
	}
	return string(binary.BigEndian.AppendUint64(nil, bits))
}
