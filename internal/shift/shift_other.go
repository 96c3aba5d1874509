//go:build purego || !amd64

package shift

// Available reports whether the shifts can run here.
const Available = false

// Up needs AVX2.
func Up(_, _ *byte, _, _ int) { panic("shift: not available") }

// Down needs AVX2.
func Down(_, _ *byte, _, _ int) { panic("shift: not available") }

// UpThree needs AVX2.
func UpThree(_ *byte, _, _, _, _ int) { panic("shift: not available") }

// DownThree needs AVX2.
func DownThree(_ *byte, _, _, _, _ int) { panic("shift: not available") }
