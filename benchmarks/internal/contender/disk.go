package contender

import (
	"encoding/binary"
	"os"
)

const valueBytes = 8

// onDisk is what bbolt and pebble have in common: a directory, keys and values
// as bytes, and errors.
type onDisk[K any] struct {
	keys KeyType[K]
	dir  string
	key  []byte // reused by encodeKey
	err  error  // the first
}

func newOnDisk[K any](keys KeyType[K], config Config, name Name) (onDisk[K], error) {
	dir, err := os.MkdirTemp(config.Dir, string(name)+"-")
	return onDisk[K]{keys: keys, dir: dir}, err
}

// encodeKey returns bytes that are valid until its next call.
func (d *onDisk[K]) encodeKey(key K) []byte {
	d.key = d.keys.encode(d.key[:0], key)
	return d.key
}

func (d *onDisk[K]) keep(err error) {
	if err != nil && d.err == nil {
		d.err = err
	}
}

func (d *onDisk[K]) newTally() tally[[]byte] { return tally[[]byte]{text: d.keys.text} }

func appendValue(dst []byte, value uint64) []byte {
	return binary.LittleEndian.AppendUint64(dst, value)
}

func decodeValue(encoded []byte) (value uint64, found bool) {
	if len(encoded) != valueBytes {
		return 0, false
	}
	return binary.LittleEndian.Uint64(encoded), true
}
