package keyenc

import (
	"fmt"
	"sync"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/fpbtree/fpbtree/index/internal/raw"
)

// maxPooledText keeps one huge sought key from pinning huge buffers.
const maxPooledText = 64 << 10

// A collation orders strings by the rules of a language.
type collation struct {
	collators sync.Pool // of *collator, which one goroutine may use at a time
}

type collator struct {
	rules   *collate.Collator
	sortKey collate.Buffer
	text    []byte
}

func newCollation(locale string) (*collation, error) {
	tag, err := language.Parse(locale)
	if err != nil {
		return nil, fmt.Errorf("collate=%s does not name a language: %w", locale, err)
	}
	return &collation{sync.Pool{New: func() any { return &collator{rules: collate.New(tag)} }}}, nil
}

// append appends the sort key of s and then s itself, which breaks ties and is
// what decoding returns.
func (c *collation) append(dst []byte, s string) []byte {
	w := c.collators.Get().(*collator)
	// The collator keeps its input. Given s itself, it would force the strings
	// of every key, collated or not, onto the heap.
	w.text = append(w.text[:0], s...)
	w.sortKey.Reset()
	dst = appendText(dst, raw.String(w.rules.Key(&w.sortKey, w.text)))
	if len(s) <= maxPooledText {
		c.collators.Put(w)
	}
	return appendText(dst, s)
}
