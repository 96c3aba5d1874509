package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChecksumsEqualTheirPortableTwin(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	r, data := rand.New(source), make([]byte, 17<<10)
	_, _ = source.Read(data)
	for range 200 {
		blocks, seed, shift, from := r.Uint32()>>r.IntN(33), r.Uint32(), 7+r.UintN(3), data[r.IntN(64):]
		var got, want [32 * SumBytes]byte
		Checksums(got[:], blocks, seed, from, shift)
		portableChecksums(want[:], blocks, seed, from, shift)
		require.Equal(t, want, got)
	}
}
