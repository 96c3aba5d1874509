//go:build !invariants

package invariants

// Enabled reports whether assertions run.
const Enabled = false
