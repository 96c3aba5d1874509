// Package shift moves the arrays of a node by one slot in a single pass.
// A call of memmove for each array would branch on its length, which is random.
package shift

// BlockBytes is how much moves at once. A shift may overwrite up to this much
// beyond the bytes that it was asked to move.
const BlockBytes = 32
