//go:build purego || !amd64

package simd

// Walks reports whether a Walk can run here.
func Walks() bool { return false }

func walk64(*Walk) *byte { panic("simd: a Walk needs AVX2") }

func walk32(w *Walk) *byte { return walk64(w) }
