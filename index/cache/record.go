package cache

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// The disk tier stores an entry in two parts. Its record is in the log:
//
//	| checksum 4 | key length 2 | value length 4 | key | encoded value |
//
// Its locator is under its key, and has uvarints after the checksum:
//
//	| checksum 4 | generation | deadline | position | size |
//
// Each checksum covers the key and all that follows the checksum. The map verifies
// its own file, so these only catch bytes that were taken from the wrong place.
const (
	checksumBytes     = 4
	keyLengthAt       = checksumBytes
	valueLengthAt     = keyLengthAt + 2
	recordHeaderBytes = valueLengthAt + 4

	maxValueBytes = 64 << 20
)

var (
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
	errBadRecord = fmt.Errorf("a cached record fails its checksum: %w", index.ErrCorrupt)
)

func checksum(key string, b []byte) uint32 {
	return crc32.Update(crc32.Checksum(mem.StringBytes(key), castagnoli), castagnoli, b[checksumBytes:])
}

func seal(key string, b []byte) []byte {
	binary.LittleEndian.PutUint32(b, checksum(key, b))
	return b
}

func intact(key string, b []byte) bool {
	return len(b) >= checksumBytes && binary.LittleEndian.Uint32(b) == checksum(key, b)
}

// A record is a key and its value, as the log holds them.
type record []byte

func newRecord(key string, value []byte) record {
	b := make([]byte, checksumBytes, recordHeaderBytes+len(key)+len(value))
	b = binary.LittleEndian.AppendUint16(b, uint16(len(key)))
	b = binary.LittleEndian.AppendUint32(b, uint32(len(value)))
	return seal("", append(append(b, key...), value...))
}

func parseRecord(b []byte) (record, error) {
	if len(b) < recordHeaderBytes || record(b).size() != int64(len(b)) || !intact("", b) {
		return nil, errBadRecord
	}
	return b, nil
}

// size needs only the header.
func (r record) size() int64 {
	return int64(r.valueAt()) + int64(binary.LittleEndian.Uint32(r[valueLengthAt:]))
}

func (r record) valueAt() int {
	return recordHeaderBytes + int(binary.LittleEndian.Uint16(r[keyLengthAt:]))
}

func (r record) key() string   { return string(r[recordHeaderBytes:r.valueAt()]) }
func (r record) value() []byte { return r[r.valueAt():] }

// A locator says where a key's record is.
type locator struct {
	lifetime
	at   position
	size int64
}

func (l locator) marshal(key string) []byte {
	const typicalBytes = 32
	b := make([]byte, checksumBytes, typicalBytes)
	for _, field := range [...]uint64{uint64(l.written), uint64(l.deadline), uint64(l.at), uint64(l.size)} {
		b = binary.AppendUvarint(b, field)
	}
	return seal(key, b)
}

func parseLocator(key string, b []byte) (locator, error) {
	if !intact(key, b) {
		return locator{}, errBadRecord
	}
	b = b[checksumBytes:]
	var fields [4]uint64
	for i := range fields {
		field, n := binary.Uvarint(b)
		if n <= 0 {
			return locator{}, errBadRecord
		}
		fields[i], b = field, b[n:]
	}
	return locator{lifetime{generation(fields[0]), instant(fields[1])}, position(fields[2]), int64(fields[3])}, nil
}
