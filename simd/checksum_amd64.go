//go:build !purego

package simd

func checksums(sums []byte, blocks, seed uint32, data []byte, shift uint) {
	if !vectors { // every processor with AVX2 has the CRC32 instruction
		portableChecksums(sums, blocks, seed, data, shift)
		return
	}
	crcBlocks(&sums[0], blocks, seed, &data[0], shift)
}

//go:noescape
func crcBlocks(sums *byte, blocks, seed uint32, data *byte, shift uint)
