package simd

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChecksumsEqualTheirPortableTwin(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	r, data := rand.New(source), make([]byte, 16<<10)
	_, _ = source.Read(data)
	for range 200 {
		count, blockBytes, seed, from := r.IntN(33), (1+r.IntN(3))*ChecksumStep, r.Uint32(), data[r.IntN(64):]
		got, want := make([]uint32, count+1), make([]uint32, count+1)
		Checksums(got[:count], seed, from, blockBytes)
		portableChecksums(want[:count], seed, from, blockBytes)
		require.Equal(t, want, got)
	}
}
