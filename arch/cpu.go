// Package arch reports what cpuid says about the processor, and the node and
// group sizes that follow from it.
package arch

import (
	"math/bits"
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// defaultLineSize stands in where cpuid reports nothing usable.
const defaultLineSize = 64

var lineSize = usableLineSize(cpuid.CPU.CacheLine)

// LineSize returns the bytes in a cache line: 32, 64, 128 or 256, and 64 where
// the processor does not say.
func LineSize() int { return lineSize }

func usableLineSize(reported int) int {
	if reported < 32 || reported > 256 || bits.OnesCount(uint(reported)) != 1 {
		return defaultLineSize
	}
	return reported
}

// HasVectors reports whether the processor has the vector instructions that
// searches use: AVX2 on amd64, NEON on arm64.
func HasVectors() bool {
	switch runtime.GOARCH {
	case "amd64":
		return cpuid.CPU.Supports(cpuid.AVX2, cpuid.POPCNT, cpuid.BMI2, cpuid.LZCNT)
	case "arm64":
		return true // Go requires NEON there, even where cpuid cannot see it
	default:
		return false
	}
}
