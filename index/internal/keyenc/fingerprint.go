package keyenc

import (
	"fmt"
	"hash/fnv"
	"strings"

	"golang.org/x/text/collate"
)

// Keys that were encoded by one program can be decoded by another if both have the same
// Columns. They are also in its order if both have the same Fingerprint.

// kindNames are part of the format of a map in a file.
var kindNames = [...]string{
	kindString: "text", kindBytes: "text", kindWholeString: "whole", kindWholeBytes: "whole", kindIP: "ip", kindWholeIP: "whole-ip",
	kindCollated: "collated", kindArray: "bytes", kindBool: "bool", kindUint: "uint", kindInt: "int", kindFloat: "float",
	kindTime: "time", kindAddr: "addr", kindPointer: "pointer", kindTuple: "tuple", kindList: "list",
}

// Columns describes the encoding, as in "uint4 desc text".
func (e *Encoding) Columns() string { return describeColumns(e.columns) }

func describeColumns(columns []column) string {
	var words []string
	for _, c := range columns {
		word := kindNames[c.kind]
		switch c.kind {
		case kindArray, kindUint, kindInt, kindFloat:
			word += fmt.Sprint(c.size)
		case kindPointer, kindTuple, kindList:
			word += "(" + describeColumns(c.target) + ")"
		}
		if c.direction == descending {
			word = "desc " + word
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Fingerprint is a hash of the rules of the key's collations, or 0 if it has none.
func (e *Encoding) Fingerprint() uint64 { return fingerprint(e.columns) }

func fingerprint(columns []column) (sum uint64) {
	for _, c := range columns {
		sum = sum*31 + fingerprint(c.target)
		if c.kind == kindCollated {
			sum += c.collation.fingerprint()
		}
	}
	return sum
}

// fingerprint hashes the versions of the tables, and the sort keys of a sample that shows a
// change of language or options: the alphabets, some of the other characters, and pairs of letters.
func (c *collation) fingerprint() uint64 {
	const alphabetsEnd, sampleEnd, sampleStep = 0x2000, 0x2_0000, 61
	hash := fnv.New64a()
	key := []byte(collate.UnicodeVersion + " " + collate.CLDRVersion)
	add := func(text string) {
		key = c.append(key, text)
		_, _ = hash.Write(key) // it never fails
		key = key[:0]
	}
	for r := rune(0); r < sampleEnd; r++ {
		if r < alphabetsEnd || r%sampleStep == 0 {
			add(string(r))
		}
	}
	for pair := range 26 * 26 {
		add(string([]rune{'a' + rune(pair/26), 'a' + rune(pair%26)}))
	}
	add("côté coté Côte a-b 0012.50 9")
	return hash.Sum64()
}
