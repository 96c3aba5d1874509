package keyenc

import (
	"sync"

	"golang.org/x/text/collate"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// maxPooledText keeps one huge sought key from pinning huge buffers.
const maxPooledText = 64 << 10

// A collation orders strings by the rules of a language.
type collation struct {
	numeric   bool      // runs of digits sort by value
	collators sync.Pool // of *collator, which one goroutine may use at a time
}

type collator struct {
	rules   *collate.Collator
	sortKey collate.Buffer
	text    []byte
}

func newCollation(languageTag string) (*collation, error) {
	l, err := parseLocale(languageTag)
	if err != nil {
		return nil, err
	}
	return &collation{l.numeric, sync.Pool{New: func() any { return &collator{rules: l.newCollator()} }}}, nil
}

// append appends the sort key of s and then s itself, which breaks ties and is
// what decoding returns.
func (c *collation) append(dst []byte, s string) []byte {
	w := c.collators.Get().(*collator)
	// The collator keeps its input. Given s itself, it would force the strings
	// of every key, collated or not, onto the heap.
	if c.numeric {
		w.text = appendSpellingNumbers(w.text[:0], s)
	} else {
		w.text = append(w.text[:0], s...)
	}
	w.sortKey.Reset()
	dst = appendText(dst, mem.String(w.rules.Key(&w.sortKey, w.text)))
	if len(s) <= maxPooledText {
		c.collators.Put(w)
	}
	return appendText(dst, s)
}
