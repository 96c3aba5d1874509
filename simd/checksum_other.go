//go:build purego || !amd64

package simd

func checksums(sums []uint32, seed uint32, data []byte, blockBytes int) {
	portableChecksums(sums, seed, data, blockBytes)
}
