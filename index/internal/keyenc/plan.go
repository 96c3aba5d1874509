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

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// A Plan encodes and decodes keys of type K. It is safe for concurrent use.
type Plan[K any] struct {
	columns []column

	// prefix is columns cut short after the last text column, left open.
	prefix    []column
	prefixErr error

	// leading[n] is how many columns the first n fields of a struct key have.
	// It is nil for other keys.
	leading []int
}

// For builds the plan for K, or says which part of K has no built-in order.
func For[K any]() (*Plan[K], error) {
	t := reflect.TypeFor[K]()
	columns, leading, err := compile(t)
	if err != nil {
		return nil, fmt.Errorf("key type %v: %w", t, err)
	}
	p := &Plan[K]{columns: columns, leading: leading}
	if p.prefix, err = prefixColumns(columns); err != nil {
		p.prefixErr = fmt.Errorf("key type %v has no prefixes: %w", t, err)
	}
	return p, nil
}

// Append appends the encoding of k to dst.
func (p *Plan[K]) Append(dst []byte, k K) []byte {
	return appendColumns(dst, p.columns, raw.Cast[byte](&k))
}

// Decode returns the key that src encodes. Strings in the key may share src's
// memory; byte slices and pointers are fresh.
func (p *Plan[K]) Decode(src string) (K, error) {
	var k K
	rest, ok := decodeColumns(src, p.columns, raw.Cast[byte](&k))
	if !ok || rest != "" {
		var zero K
		return zero, fmt.Errorf("%d bytes are not the encoding of a %v key", len(src), reflect.TypeFor[K]())
	}
	return k, nil
}

// AppendPrefix appends the bytes that begin exactly those keys whose last
// string or []byte column begins with k's, and whose columns before it equal
// k's. If that column is NULL in k, they are the keys where it is NULL too.
func (p *Plan[K]) AppendPrefix(dst []byte, k K) ([]byte, error) {
	if p.prefixErr != nil {
		return dst, p.prefixErr
	}
	return appendColumns(dst, p.prefix, raw.Cast[byte](&k)), nil
}

// AppendLeading appends the bytes that begin exactly those keys whose first
// top-level fields, as many as columns, equal k's.
func (p *Plan[K]) AppendLeading(dst []byte, k K, columns int) ([]byte, error) {
	if p.leading == nil {
		return dst, fmt.Errorf("key type %v has no leading columns: it is not a struct of columns", reflect.TypeFor[K]())
	}
	if columns < 0 || columns >= len(p.leading) {
		return dst, fmt.Errorf("columns is %d; key type %v allows 0 to %d", columns, reflect.TypeFor[K](), len(p.leading)-1)
	}
	return appendColumns(dst, p.columns[:p.leading[columns]], raw.Cast[byte](&k)), nil
}
