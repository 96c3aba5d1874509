//go:build !purego

package simd

func checksums(sums []uint32, seed uint32, data []byte, blockBytes int) {
	if !vectors || len(sums) == 0 { // every processor with AVX2 has the CRC32 instruction
		portableChecksums(sums, seed, data, blockBytes)
		return
	}
	crcBlocks(&sums[0], len(sums), seed, &data[0], blockBytes)
}

//go:noescape
func crcBlocks(sums *uint32, count int, seed uint32, data *byte, blockBytes int)
