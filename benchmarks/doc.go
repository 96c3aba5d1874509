// Package benchmarks holds plain Go benchmarks of saving, spilling and
// memory, named for benchstat's "-col /impl". The fuller harness is cmd/fpbench.
package benchmarks
