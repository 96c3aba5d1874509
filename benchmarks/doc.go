// Package benchmarks holds plain Go benchmarks of the map and its peers, named
// for benchstat's "-col /impl". The fuller harness is cmd/fpbench.
package benchmarks
