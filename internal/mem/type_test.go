package mem

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

var stringType = NewType(Of[string]{})

// copyAtDepth copies between two variables on a stack that is about that deep.
func copyAtDepth(depth int) string {
	if depth > 0 {
		return copyAtDepth(depth-1) + ""
	}
	var src, dst = "copied", ""
	stringType.Copy((*byte)(unsafe.Pointer(&dst)), (*byte)(unsafe.Pointer(&src)))
	return dst
}

// At some depth the stack grows, and so moves, in the middle of the copy.
func TestLentAddressesFollowTheStack(t *testing.T) {
	for depth := range 2000 {
		copied := make(chan string)
		go func() { copied <- copyAtDepth(depth) }()
		require.Equal(t, "copied", <-copied, "depth %d", depth)
	}
}

func TestCopyMovesNothingToTheHeap(t *testing.T) {
	require.Zero(t, allocs.Count(10, func() { copyAtDepth(0) }))
}
