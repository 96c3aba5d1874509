package simd

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

// LeastBlockBytes is the shortest block that Checksums takes.
const LeastBlockBytes = 128

// SumBytes is the size of a stored checksum, which is little-endian.
const SumBytes = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of data, continued from seed.
func Checksum(seed uint32, data []byte) uint32 { return crc32.Update(seed, castagnoli, data) }

// Checksums cuts data into blocks of 1<<shift bytes. For each bit i of blocks, it stores
// as sum i the Checksum of block i, seeded with seed plus the block's offset. One
// call for many short blocks lets the processor work on several at once.
func Checksums(sums []byte, blocks, seed uint32, data []byte, shift uint) {
	if count := bits.Len32(blocks); count != 0 {
		checksums(sums[:count*SumBytes], blocks, seed, data[:count<<shift], shift)
	}
}

func portableChecksums(sums []byte, blocks, seed uint32, data []byte, shift uint) {
	for ; blocks != 0; blocks &= blocks - 1 {
		i := bits.TrailingZeros32(blocks)
		binary.LittleEndian.PutUint32(sums[i*SumBytes:], Checksum(seed+uint32(i<<shift), data[i<<shift:][:1<<shift]))
	}
}
