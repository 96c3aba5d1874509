//go:build race

package osmem

const race = true
