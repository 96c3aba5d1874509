package contender

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fpbtree/fpbtree/index"
)

// A Name identifies a contender. The B-trees take a degree after a colon, as in "tidwall:64".
type Name string

// The map under test, its variants, and its peers.
const (
	Fpbtree         Name = "fpbtree"
	Unbudgeted      Name = "unbudgeted"
	Concurrent      Name = "concurrent"
	NoInterpolation Name = "no-interpolation"
	NoPrefixSkip    Name = "no-prefix-skip"
	NoPrefetch      Name = "no-prefetch"

	Tidwall       Name = "tidwall"
	TidwallLocked Name = "tidwall-locked"
	Google        Name = "google"
	Builtin       Name = "builtin"
	Bbolt         Name = "bbolt"
	BboltSmall    Name = "bbolt-small"
	Pebble        Name = "pebble"
	PebbleCached  Name = "pebble-cached"
)

// Names lists every contender.
var Names = []Name{
	Fpbtree, Unbudgeted, Concurrent, NoInterpolation, NoPrefixSkip, NoPrefetch,
	Tidwall, TidwallLocked, Google, Builtin, Bbolt, BboltSmall, Pebble, PebbleCached,
}

const (
	// DefaultDegree is the degree of both B-trees unless a Name gives one.
	// From 32 to 128 they look up and write about equally fast, and wider nodes scan faster.
	DefaultDegree = 64
	maxDegree     = 4096
)

func (n Name) parse() (base Name, degree int, err error) {
	name, digits, hasDegree := strings.Cut(string(n), ":")
	base = Name(name)
	switch {
	case !slices.Contains(Names, base):
		return "", 0, fmt.Errorf("unknown contender %q: want some of %v", name, Names)
	case !hasDegree:
		return base, DefaultDegree, nil
	case base != Tidwall && base != TidwallLocked && base != Google:
		return "", 0, fmt.Errorf("%s has no degree", base)
	}
	degree, err = strconv.Atoi(digits)
	if err != nil || degree < 2 || degree > maxDegree {
		return "", 0, fmt.Errorf("the degree in %q must be from 2 to %d", n, maxDegree)
	}
	return base, degree, nil
}

// Config is what the contenders of a run have in common.
type Config struct {
	Budget int64        // the map's MemoryBudget and pebble's cache; 0: none
	Tuning index.Tuning // of the map and its variants
	Dir    string       // where each store on disk makes a directory of its own
}

// Traits say what a contender can do.
type Traits struct {
	Own     bool // its stores are Subjects
	Ordered bool // it can scan
	Clones  bool // its stores are Cloners
	Updates bool // its stores are Updaters
	OnDisk  bool // its stores have files, and are no Renewers
}

// A Contender makes empty stores of one kind.
type Contender[K any] struct {
	Name Name
	Traits
	Open func() (Store[K], error)
}

// New returns the named contender, or the reason why it cannot run with these keys and settings.
// The map under test and its variants need no more of a KeyType than its Name.
func New[K any](name Name, keys KeyType[K], config Config) (Contender[K], error) {
	base, degree, err := name.parse()
	if err != nil {
		return Contender[K]{}, err
	}
	c := Contender[K]{Name: name, Traits: Traits{Ordered: true, Clones: true}}
	switch base {
	case Tidwall, TidwallLocked:
		c.Open = func() (Store[K], error) { return newTidwall(keys, degree, base == TidwallLocked), nil }
	case Google:
		c.Open = func() (Store[K], error) { return newGoogle(keys, degree), nil }
	case Builtin:
		if keys.builtin == nil {
			return c, fmt.Errorf("%s cannot hold %s keys", name, keys.Name)
		}
		c.Traits = Traits{}
		c.Open = func() (Store[K], error) { return keys.builtin(), nil }
	case Bbolt, BboltSmall, Pebble, PebbleCached:
		if config.Budget == 0 {
			return c, fmt.Errorf("%s runs only under a budget", name)
		}
		c.Traits = Traits{Ordered: true, OnDisk: true}
		open := openBbolt[K]
		if base == Pebble || base == PebbleCached {
			open, c.Updates = openPebble[K], true
		}
		c.Open = func() (Store[K], error) { return open(base, keys, config) }
	default:
		options := variantOptions[K](base, config)
		c.Own, c.Updates, c.OnDisk = true, true, options.MemoryBudget != 0
		c.Open = func() (Store[K], error) { return openSubject(keys, options) }
	}
	return c, nil
}

func variantOptions[K any](variant Name, config Config) index.Options[K, uint64] {
	options := index.Options[K, uint64]{Tuning: config.Tuning, Concurrent: variant == Concurrent}
	if config.Budget != 0 && variant != Unbudgeted {
		options.MemoryBudget, options.SpillDir = config.Budget, config.Dir
	}
	switch variant {
	case NoInterpolation:
		options.Tuning.NoInterpolation = true
	case NoPrefixSkip:
		options.Tuning.NoPrefixSkip = true
	case NoPrefetch:
		options.Tuning.NoPrefetch = true
	}
	return options
}
