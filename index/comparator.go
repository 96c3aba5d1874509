package index

import (
	"errors"

	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// NewFunc returns an empty in-memory map whose keys are ordered by compare, which
// returns a negative number, zero or a positive one as [cmp.Compare] does. It
// panics with an [*Error] if compare is nil.
//
// Keys are held as by assignment, so a pointer keeps its identity, and what it
// points to must not change its order while the key is in the map, or is the
// one that a loop or cursor gave last. Keys that compare equal are one key, and Set
// replaces the stored one.
//
// compare must not use the map. If it panics, nothing changes. If it is not a total
// order the answers are unspecified, and [Map.Check] reports keys out of order.
func NewFunc[K, V any](compare func(a, b K) int) *Map[K, V] {
	m, err := openFunc(compare, &Options[K, V]{})
	if err != nil {
		panic(&Error{Op: "NewFunc", Err: err})
	}
	return m
}

// OpenFunc is [NewFunc] with options. It refuses a MemoryBudget, because keys
// that are not encoded cannot spill. On a Concurrent map, compare is called from
// many goroutines at once.
func OpenFunc[K, V any](compare func(a, b K) int, opts Options[K, V]) (*Map[K, V], error) {
	m, err := openFunc(compare, &opts)
	if err != nil {
		return nil, &Error{Op: "OpenFunc", Err: err}
	}
	return m, nil
}

var (
	errNoComparator     = errors.New("the comparison function is nil")
	errComparatorBudget = errors.New("MemoryBudget must be 0 with a comparison function, since such keys cannot spill: " +
		"use Open, and order the keys by struct tags or a KeyCodec")
)

func openFunc[K, V any](compare func(a, b K) int, o *Options[K, V]) (*Map[K, V], error) {
	if compare == nil {
		return nil, errNoComparator
	}
	if o.MemoryBudget != 0 {
		return nil, errComparatorBudget
	}
	if err := o.common().validate(); err != nil {
		return nil, err
	}
	return open(o, orderOf(compare))
}

// orderOf returns the order of a comparison function, or nil for nil.
func orderOf[K any](compare func(a, b K) int) tree.Order {
	switch {
	case compare == nil:
		return nil
	case engine.ComparedByPointer(mem.Size[K]()):
		return comparator[*K](func(a, b *K) int { return compare(*a, *b) })
	default:
		return comparator[K](compare)
	}
}

// comparator is the tree.Order of a comparison function.
type comparator[K any] func(a, b K) int

func (compare comparator[K]) Search(keys *mem.Key, count int, key *mem.Key) (slot int, equal bool) {
	sought := *mem.Cast[K](key)
	for lo, hi := 0, count; ; {
		if lo >= hi {
			return lo, false
		}
		mid := int(uint(lo+hi) / 2)
		switch order := compare(*mem.Cast[K](mem.Add(keys, mid*mem.Size[K]())), sought); {
		case order < 0:
			lo = mid + 1
		case order > 0:
			hi = mid
		default:
			return mid, true
		}
	}
}
