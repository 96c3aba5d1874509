package simd

import "hash/crc32"

// ChecksumStep divides the length of the blocks that Checksums takes.
const ChecksumStep = 128

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of data, continued from seed.
func Checksum(seed uint32, data []byte) uint32 { return crc32.Update(seed, castagnoli, data) }

// Checksums cuts data into len(sums) blocks of blockBytes, and stores the Checksum
// of each. A block's seed is seed plus its offset in data. One call for many short
// blocks lets the processor work on several at once.
func Checksums(sums []uint32, seed uint32, data []byte, blockBytes int) {
	checksums(sums, seed, data[:len(sums)*blockBytes], blockBytes)
}

func portableChecksums(sums []uint32, seed uint32, data []byte, blockBytes int) {
	for i := range sums {
		sums[i] = Checksum(seed+uint32(i*blockBytes), data[i*blockBytes:][:blockBytes])
	}
}
