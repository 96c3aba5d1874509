package cache

import (
	"slices"
	"sort"

	"github.com/fpbtree/fpbtree/index"
)

// A keyRange is the encoded keys from lo up to, but not including, hi. The zero
// value is all keys.
type keyRange struct {
	lo, hi  string
	bounded bool // hi applies
}

// prefixRange returns the keys that begin with prefix.
func prefixRange(prefix []byte) keyRange {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xFF {
			return keyRange{string(prefix), string(append(prefix[:i:i], prefix[i]+1)), true}
		}
	}
	return keyRange{lo: string(prefix)}
}

// above returns the keys of r that are greater than key.
func (r keyRange) above(key string) keyRange {
	r.lo = max(r.lo, key+"\x00")
	return r
}

// below returns the keys of r that are less than key, which must be in r.
func (r keyRange) below(key string) keyRange { return keyRange{r.lo, key, true} }

func (r keyRange) endsAfter(key string) bool { return !r.bounded || key < r.hi }
func (r keyRange) contains(key string) bool  { return r.lo <= key && r.endsAfter(key) }

// keyRanges is a set of keys: ranges in order, of which no two overlap.
type keyRanges []keyRange

// firstEndingAfter returns the position of the only range that may contain key.
func (rs keyRanges) firstEndingAfter(key string) int {
	return sort.Search(len(rs), func(i int) bool { return rs[i].endsAfter(key) })
}

func (rs keyRanges) contains(key string) bool {
	i := rs.firstEndingAfter(key)
	return i < len(rs) && rs[i].lo <= key
}

func (rs *keyRanges) add(r keyRange) {
	if !r.contains(r.lo) {
		return
	}
	from := rs.firstEndingAfter(r.lo)
	to := from
	for ; to < len(*rs) && r.endsAfter((*rs)[to].lo); to++ {
		other := (*rs)[to]
		r = keyRange{min(r.lo, other.lo), max(r.hi, other.hi), r.bounded && other.bounded}
	}
	*rs = slices.Replace(*rs, from, to, r)
}

// within returns the part of m that is in r.
func within[T any](m *index.Map[string, T], r keyRange) index.Span[string, T] {
	if r.bounded {
		return m.Range(r.lo, r.hi)
	}
	return m.From(r.lo)
}
