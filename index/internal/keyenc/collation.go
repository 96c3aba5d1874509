package keyenc

import (
	"sync"

	"golang.org/x/text/collate"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// A collation orders strings by the rules of a language.
type collation struct {
	collators sync.Pool // of *collator, which one goroutine may use at a time
}

type collator struct {
	locale
	rules   *collate.Collator
	sortKey collate.Buffer
	text    []byte
	// These hold the weights of a text that is collated in pieces, and the sort key made of them.
	gathered levels
	joined   []byte
}

func newCollation(languageTag string) (*collation, error) {
	l, err := parseLocale(languageTag)
	if err != nil {
		return nil, err
	}
	return &collation{sync.Pool{New: func() any { return &collator{locale: l, rules: collate.New(l.table, l.options)} }}}, nil
}

// append appends the sort key of s and then s itself, which breaks ties and is
// what decoding returns. It may leave out what lies past MaxBytes.
func (c *collation) append(dst []byte, s string) []byte {
	w := c.collators.Get().(*collator)
	var key []byte
	if len(s) <= MaxBytes && !w.upperFirst {
		key = w.key(s)
	} else {
		key = w.keyByLevels(s)
	}
	dst = appendText(dst, clip(mem.String(key)))
	c.collators.Put(w)
	return appendText(dst, clip(s))
}

// key returns x/text's sort key of s, which is valid until the next call.
func (w *collator) key(s string) []byte {
	w.sortKey.Reset()
	return w.anotherKey(s)
}

// anotherKey is key, but leaves the earlier results valid.
func (w *collator) anotherKey(s string) []byte {
	// The collator keeps its input. Given s itself, it would force the strings
	// of every key, collated or not, onto the heap.
	if w.numeric {
		w.text = appendSpellingNumbers(w.text[:0], s)
	} else {
		w.text = append(w.text[:0], s...)
	}
	return w.rules.Key(&w.sortKey, w.text)
}
