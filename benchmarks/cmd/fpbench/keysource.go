package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/compare"
	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keyfile"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/benchmarks/internal/tune"
)

const defaultKeyCount = 1_000_000

// A keySource holds the flags that choose the keys of compare and tune.
type keySource struct {
	file      *keyfile.Options
	sizes     sizeList
	n         count // of the keys to provide; 0: not given
	generated string
	dists     []keygen.Dist
}

func keySourceFlags(flags *flag.FlagSet) *keySource {
	s := &keySource{file: keyfile.Flags(flags)}
	flags.Var(&s.sizes, "n", "`number` of keys, such as 10k, or a list such as 10,1k,100k for one table of operation by size;\n"+
		"of a file, a random sample (default 1M, or the whole file)")
	flags.StringVar(&s.generated, "generate", "", "`type` of the generated keys: "+generatedTypes+" (default uint64)")
	listFlag(flags, "dist", "how generated integers are spread, a `list` from:"+wrapped(keygen.Dists)+"(default random)", &s.dists)
	return s
}

const generatedTypes = "uint32, uint64, string, words, bytes or uuid"

// A keySet is keys of any type, ready to be measured on.
type keySet struct {
	description string
	rowSuffix   string // tells its rows from those of the run's other key sets
	compare     func(context.Context, measure.Runner, compare.Plan) (report.Section, error)
	tune        func(ctx context.Context, runner measure.Runner, seed uint64) (report.Section, error)
}

func newKeySet[K any](keyType contender.KeyType[K], n int, origin string, sorted func() []K) keySet {
	return keySet{
		description: fmt.Sprintf("%v %s keys, %s", count(n), keyType.Name, origin),
		compare: func(ctx context.Context, runner measure.Runner, plan compare.Plan) (report.Section, error) {
			return compare.Run(ctx, runner, plan, keyType, sorted())
		},
		tune: func(ctx context.Context, runner measure.Runner, seed uint64) (report.Section, error) {
			return tune.Run(ctx, runner, keyType, sorted(), seed)
		},
	}
}

func (s *keySource) keySets(env *environment, seed uint64) ([]keySet, error) {
	if s.file.Path != "" && (s.generated != "" || len(s.dists) > 0) {
		return nil, usagef("-generate and -dist describe generated keys, so they cannot go with -keys")
	}
	file, err := loadKeyFile(s.file, env)
	if err != nil {
		return nil, err
	}
	if file == nil {
		return s.generate(seed)
	}
	keys, err := s.sample(file, env, seed)
	return []keySet{keys}, err
}

func (s *keySource) generate(seed uint64) ([]keySet, error) {
	n := cmp.Or(int(s.n), defaultKeyCount)
	var keys keySet
	switch s.generated {
	case "", contender.Uint64.Name:
		return integerSets(contender.Uint64, s.dists, n, seed)
	case contender.Uint32.Name:
		return integerSets(contender.Uint32, s.dists, n, seed)
	case contender.String.Name:
		keys = newKeySet(contender.String, n, "paths", func() []string { return keygen.Paths(n, seed) })
	case "words":
		keys = newKeySet(contender.String, n, "words", func() []string { return keygen.Words(n, seed) })
	case contender.Bytes.Name:
		keys = newKeySet(contender.Bytes, n, "paths", func() [][]byte {
			return converted(keygen.Paths(n, seed), func(path string) []byte { return []byte(path) })
		})
	case contender.UUID.Name:
		keys = newKeySet(contender.UUID, n, "random", func() [][16]byte { return keygen.UUIDs(n, seed) })
	default:
		return nil, usagef("-generate: unknown type %q: want %s", s.generated, generatedTypes)
	}
	if len(s.dists) > 0 {
		return nil, usagef("-dist spreads integers, so it cannot go with -generate %s", s.generated)
	}
	return []keySet{keys}, nil
}

func integerSets[K uint32 | uint64](keyType contender.KeyType[K], dists []keygen.Dist, n int, seed uint64) ([]keySet, error) {
	if len(dists) == 0 {
		dists = []keygen.Dist{keygen.Random}
	}
	sets := make([]keySet, len(dists))
	for i, dist := range dists {
		if !slices.Contains(keygen.Dists, dist) {
			return nil, usagef("-dist: unknown distribution %q: want one of %v", dist, keygen.Dists)
		}
		sets[i] = newKeySet(keyType, n, string(dist), func() []K { return keygen.Ints[K](dist, n, seed) })
		if len(dists) > 1 {
			sets[i].rowSuffix = "/dist=" + string(dist)
		}
	}
	return sets, nil
}

// sample returns the file's distinct keys, or as many of them as -n asks for.
func (s *keySource) sample(file *keyfile.Keys, env *environment, seed uint64) (keySet, error) {
	keys := file.Distinct()
	if keys.Type() == keyfile.Float && math.IsNaN(keyfile.FloatOf(keys.Words[0])) {
		keys.Words = keys.Words[1:]
		if keys.Len() == 0 {
			return keySet{}, fmt.Errorf("%s holds only NaN, which the peers cannot store", file.Name)
		}
		fmt.Fprintln(env.stderr, "note: NaN is left out, because the peers cannot store it")
	}
	n, origin := cmp.Or(int(s.n), keys.Len()), "from "+file.Name
	if n > keys.Len() {
		return keySet{}, usagef("-n is %v, but %s has only %d distinct keys", s.n, file.Name, keys.Len())
	}
	words := func() []uint64 { return keygen.Samples(keys.Words, 1, n, seed)[0] }
	switch keys.Type() {
	case keyfile.Uint:
		return newKeySet(contender.Uint64, n, origin, words), nil
	case keyfile.Int:
		return newKeySet(contender.Int64, n, origin, func() []int64 { return converted(words(), keyfile.IntOf) }), nil
	case keyfile.Float:
		return newKeySet(contender.Float64, n, origin, func() []float64 { return converted(words(), keyfile.FloatOf) }), nil
	}
	return newKeySet(contender.String, n, origin, func() []string { return keygen.Samples(keys.Strings, 1, n, seed)[0] }), nil
}

func converted[From, To any](values []From, convert func(From) To) []To {
	result := make([]To, len(values))
	for i, value := range values {
		result[i] = convert(value)
	}
	return result
}
