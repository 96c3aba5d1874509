//go:build purego || !amd64

package simd

func checksums(sums []byte, blocks, seed uint32, data []byte, shift uint) {
	portableChecksums(sums, blocks, seed, data, shift)
}
