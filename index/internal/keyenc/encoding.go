// Package keyenc turns keys into bytes that sort, under bytes.Compare, as the
// keys do. Keys that are equal in that order have the same bytes.
//
// A type is examined once, by reflection, and becomes a list of columns, each
// a kind and an offset. Encoding and decoding walk that list. The bytes of a
// column never begin those of another value of the same column, so columns can
// be joined without separators and reversed by inverting their bits.
// docs/key-encoding.md gives the format of each kind.
package keyenc

import (
	"fmt"
	"reflect"
)

// An Encoding encodes and decodes the keys of one type, given their addresses.
// It is safe for concurrent use.
type Encoding struct {
	keyType reflect.Type
	columns []column

	// prefix is columns cut short after the last string or slice, left open.
	prefix    []column
	prefixErr error

	// leading[n] is how many columns the first n fields of a struct key have.
	// It is nil for other keys.
	leading []int

	hasIP bool
}

// ForType builds the encoding of t, or says which part of t has no built-in order.
func ForType(t reflect.Type) (*Encoding, error) {
	columns, leading, err := compile(t)
	if err != nil {
		return nil, fmt.Errorf("key type %.200v: %w", t, err)
	}
	e := &Encoding{keyType: t, columns: columns, leading: leading, hasIP: hasIPColumn(columns)}
	if e.prefix, err = prefixColumns(columns); err != nil {
		e.prefixErr = fmt.Errorf("key type %v has no prefixes: %w", t, err)
	}
	return e, nil
}

// Verbatim reports whether a key is its own encoding: a string, []byte or
// [N]byte, or a type defined from one other than net.IP.
func (e *Encoding) Verbatim() bool {
	k, ok := kindOf(e.keyType)
	return ok && (k == kindString || k == kindBytes || k == kindArray)
}

// Append appends the encoding of the key at k to dst. It stops soon after
// [MaxBytes], so keys that are too long to store may share an encoding.
func (e *Encoding) Append(dst []byte, k *byte) []byte { return appendKey(dst, e.columns, k) }

// Decode fills the zero key at k from src. Strings in the key may share src's
// memory; slices and pointers are fresh.
func (e *Encoding) Decode(src string, k *byte) error {
	if rest, ok := decodeColumns(src, e.columns, k); !ok || rest != "" {
		return fmt.Errorf("%d bytes are not the encoding of a %v key", len(src), e.keyType)
	}
	return nil
}

// ChecksBounds reports whether CheckBound can refuse any key.
func (e *Encoding) ChecksBounds() bool { return e.hasIP }

// CheckBound returns an error if the key at k has no clear place among the others.
func (e *Encoding) CheckBound(k *byte) error {
	if e.hasIP && hasShortIP(e.columns, k) {
		return errShortIP
	}
	return nil
}

// AppendPrefix appends the bytes that begin exactly those keys whose last
// string or slice column begins with k's, and whose columns before it equal
// k's. A slice begins with whole elements. If that column is NULL in k, they
// are the keys where it is NULL too.
func (e *Encoding) AppendPrefix(dst []byte, k *byte) ([]byte, error) {
	if e.prefixErr != nil {
		return dst, e.prefixErr
	}
	if e.hasIP && hasShortIP(e.prefix, k) {
		return dst, errShortIP
	}
	return appendKey(dst, e.prefix, k), nil
}

// AppendLeading appends the bytes that begin exactly those keys whose first
// top-level fields or array elements, as many as columns, equal k's.
func (e *Encoding) AppendLeading(dst []byte, k *byte, columns int) ([]byte, error) {
	most := len(e.leading) - 1
	if e.keyType.Kind() == reflect.Array && !e.Verbatim() {
		most = e.keyType.Len()
	}
	switch {
	case most < 0:
		return dst, fmt.Errorf("key type %v has no leading columns: it is not a struct of columns or an array of them", e.keyType)
	case columns < 0 || columns > most:
		return dst, fmt.Errorf("columns is %d; key type %v allows 0 to %d", columns, e.keyType, most)
	case e.leading != nil:
		return appendKey(dst, e.columns[:e.leading[columns]], k), nil
	case len(e.columns) == 0: // an array that takes no bytes
		return dst, nil
	default:
		tuple := e.columns[0]
		tuple.length = columns
		return appendKey(dst, []column{tuple}, k), nil
	}
}
