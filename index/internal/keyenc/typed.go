package keyenc

import (
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// A Plan is the Encoding of K, for callers that have the keys themselves.
type Plan[K any] struct{ encoding *Encoding }

// For is ForType of K.
func For[K any]() (*Plan[K], error) {
	encoding, err := ForType(reflect.TypeFor[K]())
	if err != nil {
		return nil, err
	}
	return &Plan[K]{encoding}, nil
}

// Verbatim is [Encoding.Verbatim].
func (p *Plan[K]) Verbatim() bool { return p.encoding.Verbatim() }

// Append is [Encoding.Append].
func (p *Plan[K]) Append(dst []byte, k K) []byte { return p.encoding.Append(dst, mem.Cast[byte](&k)) }

// CheckBound is [Encoding.CheckBound].
func (p *Plan[K]) CheckBound(k K) error { return p.encoding.CheckBound(mem.Cast[byte](&k)) }

// Decode is [Encoding.Decode].
func (p *Plan[K]) Decode(src string) (K, error) {
	var k, zero K
	if err := p.encoding.Decode(src, mem.Cast[byte](&k)); err != nil {
		return zero, err
	}
	return k, nil
}

// AppendPrefix is [Encoding.AppendPrefix].
func (p *Plan[K]) AppendPrefix(dst []byte, k K) ([]byte, error) {
	return p.encoding.AppendPrefix(dst, mem.Cast[byte](&k))
}

// AppendLeading is [Encoding.AppendLeading].
func (p *Plan[K]) AppendLeading(dst []byte, k K, columns int) ([]byte, error) {
	return p.encoding.AppendLeading(dst, mem.Cast[byte](&k), columns)
}
