// Package shift moves the keys and the payloads of a node by one slot in a single
// pass. Two calls of memmove would each branch on the length, which is random.
package shift

// BlockBytes is how much moves at once. A shift may overwrite up to this much
// beyond the bytes that it was asked to move.
const BlockBytes = 32
