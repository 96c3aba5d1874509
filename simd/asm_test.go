//go:build !purego && (amd64 || arm64)

package simd

import (
	"testing"

	"pgregory.net/rapid"
)

func TestProcessorWithoutVectors(t *testing.T) {
	defer func(had bool) { vectors = had }(vectors)
	vectors = false
	checkBelow(t, rapid.Int64(), Below64)
	checkBelow(t, rapid.Int32(), Below32)
}
