package main

import (
	"cmp"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
)

const generatedWords = "words"

// keySetsOrWords is keySets, with -generate words besides.
func (s *keySource) keySetsOrWords(env *environment, seed uint64) ([]keySet, error) {
	if s.generated != generatedWords || s.file.Path != "" {
		return s.keySets(env, seed)
	}
	if len(s.dists) > 0 {
		return nil, usagef("-dist spreads integers, so it cannot go with -generate %s", generatedWords)
	}
	n := cmp.Or(int(s.n), defaultKeyCount)
	return []keySet{newKeySet(contender.String, n, generatedWords, func() []string { return keygen.Words(n, seed) })}, nil
}
