package cache

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// A record is an entry as the disk tier stores it:
//
//	| checksum (4) | generation (uvarint) | deadline (uvarint) | encoded value |
//
// The checksum covers the key and the rest of the record. A map's reads do not
// notice bytes that were altered in its file, and a cache must not serve them.
type record struct {
	lifetime
	value []byte
}

const checksumBytes = 4

var (
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
	errBadRecord = fmt.Errorf("a cached record fails its checksum: %w", index.ErrCorrupt)
)

func checksum(key string, body []byte) uint32 {
	return crc32.Update(crc32.Checksum(raw.StringBytes(key), castagnoli), castagnoli, body)
}

func (r record) marshal(key string) []byte {
	b := make([]byte, checksumBytes, checksumBytes+2*binary.MaxVarintLen64+len(r.value))
	b = binary.AppendUvarint(b, uint64(r.written))
	b = binary.AppendUvarint(b, uint64(r.deadline))
	b = append(b, r.value...)
	binary.LittleEndian.PutUint32(b, checksum(key, b[checksumBytes:]))
	return b
}

func parseRecord(key string, b []byte) (record, error) {
	if len(b) < checksumBytes || binary.LittleEndian.Uint32(b) != checksum(key, b[checksumBytes:]) {
		return record{}, errBadRecord
	}
	b = b[checksumBytes:]
	var fields [2]uint64
	for i := range fields {
		field, n := binary.Uvarint(b)
		if n <= 0 {
			return record{}, errBadRecord
		}
		fields[i], b = field, b[n:]
	}
	return record{lifetime{generation(fields[0]), instant(fields[1])}, b}, nil
}
