// Package simd compares a key with many others at once and prefetches lines,
// with AVX2 or NEON where the processor has them. Elsewhere, and under the
// purego build tag, portable twins give the same answers.
//
// A call into assembly is never inlined, so each search call also prefetches:
// one call does all that a node needs.
package simd

import "unsafe"

// Window is how many keys one vector compare covers.
const Window = 16

// Prefetch asks the processor for the lines of b, without waiting for them.
// It never faults.
func Prefetch(b []byte) { prefetch(unsafe.SliceData(b), len(b)) }

// Below64 returns how many of the n sorted keys at keys are less than key.
// It first prefetches the fetchBytes at fetch.
func Below64(keys *int64, n int, key int64, fetch *byte, fetchBytes int) int {
	return below64(keys, n, key, fetch, fetchBytes)
}

// Below32 is Below64 for 4-byte keys.
func Below32(keys *int32, n int, key int32, fetch *byte, fetchBytes int) int {
	return below32(keys, n, key, fetch, fetchBytes)
}
