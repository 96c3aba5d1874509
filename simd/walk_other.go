//go:build purego || !amd64

package simd

// Walks reports whether a Walk can run here.
func Walks() bool { return false }

func walk64(*Route, *Walk, int) { panic("simd: a Walk needs AVX2") }

func walk32(r *Route, walks *Walk, count int) { walk64(r, walks, count) }
