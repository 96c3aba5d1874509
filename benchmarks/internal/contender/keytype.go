package contender

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/fpbtree/fpbtree/index"
)

// A Row is a key of up to six columns.
type Row struct{ C1, C2, C3, C4, C5, C6 string }

// RowColumns is the number of columns in a Row.
const RowColumns = 6

// NewRow returns the row that starts with the given columns.
func NewRow(columns []string) Row {
	var c [RowColumns]string
	copy(c[:], columns)
	return Row{c[0], c[1], c[2], c[3], c[4], c[5]}
}

// A KeyType is what the peers and the workloads need to know about K.
type KeyType[K any] struct {
	Name string
	// Copy returns an equal key that shares no memory with k.
	Copy func(k K) K

	less       func(a, b Entry[K]) bool
	encode     func(dst []byte, k K) []byte // in key order, and never empty, which bbolt refuses
	text       bool                         // keys point to bytes
	tidwallMap func(degree int, text bool) Store[K]
	builtin    func() Store[K]
	newMap     func() *index.Map[K, uint64] // index.New, if it takes K
	contender  func(Name, KeyType[K], Config) (Contender[K], error)
}

// Contender is New for the key types declared here. A package that calls New
// compiles every store again for each K, which takes seconds; this does not.
func (t KeyType[K]) Contender(name Name, config Config) (Contender[K], error) {
	return t.contender(name, t, config)
}

const signBit = 1 << 63

// The key types.
var (
	Uint32 = number("uint32", binary.BigEndian.AppendUint32)
	Uint64 = number("uint64", binary.BigEndian.AppendUint64)
	Int64  = number("int64", func(dst []byte, k int64) []byte {
		return binary.BigEndian.AppendUint64(dst, uint64(k)^signBit)
	})
	// Float64 excludes NaN, which the peers cannot hold.
	Float64 = number("float64", encodeFloat)

	String = KeyType[string]{
		Name:       "string",
		Copy:       strings.Clone,
		less:       func(a, b Entry[string]) bool { return a.Key < b.Key },
		encode:     func(dst []byte, k string) []byte { return append(append(dst, k...), 0) },
		text:       true,
		tidwallMap: newTidwallMap[string],
		builtin:    newBuiltin[string],
		newMap:     index.New[string, uint64],
		contender:  New[string],
	}
	Bytes = KeyType[[]byte]{
		Name:      "bytes",
		Copy:      bytes.Clone,
		less:      func(a, b Entry[[]byte]) bool { return bytes.Compare(a.Key, b.Key) < 0 },
		encode:    func(dst, k []byte) []byte { return append(append(dst, k...), 0) },
		text:      true,
		contender: New[[]byte],
	}
	UUID = KeyType[[16]byte]{
		Name:      "uuid",
		Copy:      same[[16]byte],
		less:      lessUUID,
		encode:    func(dst []byte, k [16]byte) []byte { return append(dst, k[:]...) },
		builtin:   newBuiltin[[16]byte],
		contender: New[[16]byte],
	}
	Rows = KeyType[Row]{
		Name:      "row",
		Copy:      copyRow,
		less:      lessRow,
		encode:    encodeRow,
		text:      true,
		builtin:   newBuiltin[Row],
		contender: New[Row],
	}
)

func number[K cmp.Ordered](name string, encode func([]byte, K) []byte) KeyType[K] {
	return KeyType[K]{
		Name:       name,
		Copy:       same[K],
		less:       func(a, b Entry[K]) bool { return a.Key < b.Key },
		encode:     encode,
		tidwallMap: newTidwallMap[K],
		builtin:    newBuiltin[K],
		newMap:     index.New[K, uint64],
		contender:  New[K],
	}
}

func same[K any](k K) K { return k }

func encodeFloat(dst []byte, k float64) []byte {
	pattern := math.Float64bits(k) | signBit
	if k < 0 {
		pattern = ^pattern
	}
	return binary.BigEndian.AppendUint64(dst, pattern)
}

// lessUUID compares two words, which is much faster than bytes.Compare.
func lessUUID(a, b Entry[[16]byte]) bool {
	if x, y := binary.BigEndian.Uint64(a.Key[:8]), binary.BigEndian.Uint64(b.Key[:8]); x != y {
		return x < y
	}
	return binary.BigEndian.Uint64(a.Key[8:]) < binary.BigEndian.Uint64(b.Key[8:])
}

func lessRow(a, b Entry[Row]) bool {
	x, y := &a.Key, &b.Key
	switch {
	case x.C1 != y.C1:
		return x.C1 < y.C1
	case x.C2 != y.C2:
		return x.C2 < y.C2
	case x.C3 != y.C3:
		return x.C3 < y.C3
	case x.C4 != y.C4:
		return x.C4 < y.C4
	case x.C5 != y.C5:
		return x.C5 < y.C5
	}
	return x.C6 < y.C6
}

func (r Row) columns() [RowColumns]string { return [...]string{r.C1, r.C2, r.C3, r.C4, r.C5, r.C6} }

// copyRow puts the columns in one allocation, as splitting a line of a file does.
func copyRow(k Row) Row {
	columns := k.columns()
	joined := strings.Clone(strings.Join(columns[:], ""))
	for i, column := range columns {
		columns[i], joined = joined[:len(column)], joined[len(column):]
	}
	return NewRow(columns[:])
}

func encodeRow(dst []byte, k Row) []byte {
	for _, column := range k.columns() {
		dst = append(append(dst, strings.ReplaceAll(column, "\x00", "\x00\xff")...), 0, 0)
	}
	return dst
}
