//go:build !purego

package simd

func checksums(sums *[32]uint32, blocks, seed uint32, data []byte, shift uint) {
	if !vectors { // every processor with AVX2 has the CRC32 instruction
		portableChecksums(sums, blocks, seed, data, shift)
		return
	}
	crcBlocks(sums, blocks, seed, &data[0], shift)
}

//go:noescape
func crcBlocks(sums *[32]uint32, blocks, seed uint32, data *byte, shift uint)
