package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// A count is a flag for a positive number of things, such as 500, 10k or 1.25M.
type count int

// A byteSize is a flag for a number of bytes, such as 4096, 32MiB or 1.5GiB.
type byteSize int64

type suffix struct {
	text  string
	scale int64
}

var (
	countSuffixes = []suffix{{"G", 1e9}, {"M", 1e6}, {"k", 1e3}}
	sizeSuffixes  = []suffix{{"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}}
)

func (c count) String() string { return formatQuantity(int64(c), countSuffixes) }

func (c *count) Set(text string) error {
	n, ok := parseQuantity(text, countSuffixes)
	if !ok || n < 1 || n > math.MaxInt32 {
		return errors.New("want a whole number from 1 to 2G, such as 500, 10k or 1.25M")
	}
	*c = count(n)
	return nil
}

func (s byteSize) String() string { return formatQuantity(int64(s), sizeSuffixes) }

func (s *byteSize) Set(text string) error {
	n, ok := parseQuantity(text, sizeSuffixes)
	if !ok {
		return errors.New("want a number of bytes, such as 4096, 512KiB, 32MiB or 1.5GiB")
	}
	*s = byteSize(n)
	return nil
}

func parseQuantity(text string, suffixes []suffix) (int64, bool) {
	text, scale := strings.ToLower(text), int64(1)
	for _, s := range suffixes {
		if digits, found := strings.CutSuffix(text, strings.ToLower(s.text)); found {
			text, scale = digits, s.scale
			break
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	scaled := number * float64(scale)
	whole := math.Round(scaled)
	exact := math.Abs(scaled-whole) < 1e-3 // 1.1 × 1e6 is not quite whole in binary
	return int64(whole), err == nil && exact && scaled >= 0 && whole < 1<<53
}

func formatQuantity(n int64, suffixes []suffix) string {
	for _, s := range suffixes {
		if n != 0 && n%s.scale == 0 {
			return strconv.FormatInt(n/s.scale, 10) + s.text
		}
	}
	return strconv.FormatInt(n, 10)
}
