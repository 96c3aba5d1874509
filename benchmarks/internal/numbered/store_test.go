package numbered

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

func TestAMissingEntryIsCaught(t *testing.T) {
	for _, s := range []Scanner{
		Map[[16]byte, [104]byte]{new(index.Map[[16]byte, [104]byte])},
		Map[uint64, uint64]{new(index.Map[uint64, uint64])},
	} {
		require.NoError(t, errors.Join(s.Load(3), s.Set(4, 0), s.Read(0, 3), s.Get(4)))
		for _, err := range []error{s.Get(3), s.Read(2, 2), s.Read(4, 2)} {
			require.ErrorIs(t, err, measure.ErrDisagree)
		}
	}
}
