package main

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// A count is a flag for a positive number of things, such as 500, 10k or 1.25M.
type count int

func (c count) String() string {
	if c%1000 != 0 {
		return strconv.Itoa(int(c))
	}
	return strings.ReplaceAll(humanize.SI(float64(c), ""), " ", "")
}

func (c *count) Set(text string) error {
	n, unit, err := humanize.ParseSI(strings.ReplaceAll(strings.ToUpper(text), "K", "k"))
	whole := math.Round(n) // 1.1 × 1e6 is not quite whole in binary
	if err != nil || unit != "" || math.Abs(n-whole) > 1e-3 || whole < 1 || whole > math.MaxInt32 {
		return errors.New("want a whole number from 1 to 2G, such as 500, 10k or 1.25M")
	}
	*c = count(whole)
	return nil
}

// A byteSize is a flag for a number of bytes, such as 4096, 32MiB or 1.5GiB.
type byteSize int64

func (s byteSize) String() string { return humanize.IBytes(uint64(s)) }

func (s *byteSize) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 {
		return errors.New("want a number of bytes, such as 4096, 512KiB, 32MiB or 1.5GiB")
	}
	*s = byteSize(n)
	return nil
}
