package cache

import "github.com/fpbtree/fpbtree/index"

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

func (r keyRange) contains(key string) bool { return r.lo <= key && (!r.bounded || key < r.hi) }

// within returns the part of m that is in r.
func within[T any](m *index.Map[string, T], r keyRange) index.Span[string, T] {
	if r.bounded {
		return m.Range(r.lo, r.hi)
	}
	return m.From(r.lo)
}
