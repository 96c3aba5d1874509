//go:build purego || !amd64

package shift

// Available reports whether Up and Down can run here.
const Available = false

// Up needs AVX2.
func Up(_, _ *byte, _, _ int) { panic("shift: not available") }

// Down needs AVX2.
func Down(_, _ *byte, _, _ int) { panic("shift: not available") }
