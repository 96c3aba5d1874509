package savefile

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"reflect"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// entries is the model of a file.
type entries[K, V any] struct {
	keys     []K
	values   []V
	expiries []int64
}

func schemaOf[K, V any]() Schema {
	return Schema{Key: reflect.TypeFor[K](), Value: reflect.TypeFor[V]()}
}

func (e *entries[K, V]) batch(start, end int) Batch {
	b := Batch{Len: end - start, Keys: mem.Cast[byte](&e.keys[start]), Values: mem.Cast[byte](&e.values[start])}
	if e.expiries != nil {
		b.Expiries = e.expiries[start:end]
	}
	return b
}

func (e *entries[K, V]) take(b Batch) error {
	e.keys = append(e.keys, mem.Slice[K](b.Keys, b.Len)...)
	e.values = append(e.values, mem.Slice[V](b.Values, b.Len)...)
	e.expiries = append(e.expiries, b.Expiries...)
	return nil
}

// file writes the entries in batches of batchLen.
func (e *entries[K, V]) file(t require.TestingT, schema Schema, batchLen int) []byte {
	var file bytes.Buffer
	w, err := NewWriter(&file, schema)
	require.NoError(t, err)
	for start := 0; start < len(e.keys); start += batchLen {
		require.NoError(t, w.Write(e.batch(start, min(start+batchLen, len(e.keys)))))
	}
	require.NoError(t, w.Close())
	require.EqualValues(t, file.Len(), w.Written())
	return file.Bytes()
}

func discard(Batch) error { return nil }

// sealed joins sections, each with the checksum that fits.
func sealed(sections ...[]byte) (file []byte) {
	var checksum uint32
	for _, section := range sections {
		checksum = crc32.Update(checksum, castagnoli, section)
		file = binary.LittleEndian.AppendUint32(append(file, section...), checksum)
	}
	return file
}

func numbers(values ...uint32) (section []byte) {
	for _, v := range values {
		section = binary.LittleEndian.AppendUint32(section, v)
	}
	return section
}

// headerFor returns the sections that a file starts with, and then more.
func headerFor(t require.TestingT, schema Schema, more ...[]byte) [][]byte {
	l, err := schema.compile()
	require.NoError(t, err)
	key, value := l.keys.description, l.values.description
	return append([][]byte{
		append([]byte(Magic), numbers(version)...),
		numbers(uint32(l.flags), uint32(len(key)), uint32(len(value))),
		[]byte(key + value),
	}, more...)
}

// jsonCodec ignores dst, as a careless codec may.
type jsonCodec[T any] struct{}

func (jsonCodec[T]) Append(_ []byte, v T) ([]byte, error) { return json.Marshal(v) }

func (jsonCodec[T]) Decode(src []byte) (v T, err error) {
	err = json.Unmarshal(src, &v)
	return v, err
}

func jsonEncoding[T any]() valueenc.Encoding { return valueenc.FromCodec[T](jsonCodec[T]{}) }
