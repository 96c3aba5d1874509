//go:build !purego

package simd

// Walks reports whether a Walk can run here.
func Walks() bool { return vectors }

//go:noescape
func walk64(r *Route, walks *Walk, count int)

//go:noescape
func walk32(r *Route, walks *Walk, count int)

// The bits of a window's mask that belong to its first n keys. Packing shuffles
// the keys: by pairs if they have 8 bytes, and by fours if they have 4.
var firstKeys64, firstKeys32 = firstKeys(2), firstKeys(4) //nolint:unused // read by the assembly

func firstKeys(together int) (masks [Window + 1]uint32) { //nolint:unused // the same
	for key := range Window {
		run := key / together
		position := run%2*Window/2 + run/2*together + key%together
		masks[key+1] = masks[key] | 3<<(2*position)
	}
	return masks
}
