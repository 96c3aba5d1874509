//go:build purego || !amd64

package simd

func checksums(sums *[32]uint32, blocks, seed uint32, data []byte, shift uint) {
	portableChecksums(sums, blocks, seed, data, shift)
}
