//go:build purego || !(amd64 || arm64)

package simd

func prefetch(*byte, int) {}

func below64(keys *int64, n int, key int64, fetch *byte, fetchBytes int) int {
	return portable64(keys, n, key, fetch, fetchBytes)
}

func below32(keys *int32, n int, key int32, fetch *byte, fetchBytes int) int {
	return portable32(keys, n, key, fetch, fetchBytes)
}
