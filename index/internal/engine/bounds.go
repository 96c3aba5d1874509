package engine

import (
	"errors"

	"github.com/fpbtree/fpbtree/index/internal/keyenc"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// Direction is the way a scan goes.
type Direction = tree.Direction

// The two directions.
const (
	Forward  = tree.Forward
	Backward = tree.Backward
)

// Bounds are the ends of a range of keys. The zero value is all keys.
type Bounds struct{ lo, hi tree.Gap }

// ends returns where a scan in that direction starts and stops.
func (b *Bounds) ends(d Direction) (from, end *tree.Gap) {
	if d == Forward {
		return &b.lo, &b.hi
	}
	return &b.hi, &b.lo
}

// Relation says which keys, in relation to one, a bound leaves in its range.
type Relation uint8

// The relations are named after the methods of index.Span.
const (
	From Relation = iota
	Above
	To
	Below
)

// Narrow cuts b down to the keys on one side of the key at k.
func (e *Engine) Narrow(name string, b *Bounds, side Relation, k *mem.Key) {
	end := &b.lo
	if side > Above {
		end = &b.hi
	}
	if keys := &e.schema.keys; keys.form == integerKey && !end.Set { // the commonest case, without a call
		end.Key.Word, end.After, end.Set = keys.word(mem.Signed(k, keys.Size)), side == Above || side == To, true
		return
	}
	e.checkBound(name, k, nil)
	gap := tree.Gap{Key: e.boundKey(name, k, nil), After: side == Above || side == To, Set: true}
	if !end.Set || e.entries.Tree.Before(end, &gap) == (side <= Above) {
		*end = gap
	}
}

var errNilBound = errors.New("the upper bound is nil, which does not mean that there is none: use From")

// Range cuts b down to the keys from the one at lo up to, but not including, the one at hi.
func (e *Engine) Range(b *Bounds, lo, hi *mem.Key) {
	// Below takes nil, since a map gives it back as the empty key, and paging goes on from a key that was given.
	if e.schema.keys.mayBeNil && *mem.Cast[*mem.Key](hi) == nil {
		panic(&fault.Error{Op: "Range", Err: errNilBound})
	}
	e.Narrow("Range", b, From, lo)
	e.Narrow("Range", b, Below, hi)
}

// checkBound refuses a key that has no clear place among the others: in err, or by a panic if err is nil.
func (e *Engine) checkBound(name string, k *mem.Key, err *error) {
	if plan := e.schema.keys.plan; plan != nil && plan.ChecksBounds() {
		e.checkBoundByPlan(name, k, err) // apart, so that this inlines
	}
}

func (e *Engine) checkBoundByPlan(name string, k *mem.Key, err *error) {
	op := operation{name: name}
	defer e.end(&op, err)
	failOn(e.schema.keys.plan.CheckBound((*byte)(k)))
}

// boundKey returns the tree's key for *k, in memory that will not change. It needs no lock.
func (e *Engine) boundKey(name string, k *mem.Key, err *error) node.Key {
	if e.schema.keys.form == codecKey || e.schema.err != nil {
		return e.keptKey(name, k, err)
	}
	return e.schema.keys.lasting(k)
}

func (e *Engine) keptKey(name string, k *mem.Key, err *error) node.Key {
	op := operation{name: name}
	defer e.end(&op, err)
	failOn(e.schema.err)
	return e.schema.keys.keep(e.schema.keys.encode(&op, k))
}

var errNoColumns = errors.New("keys ordered by their own method, a KeyCodec or a comparator have no prefixes or columns")

// Prefix returns the bounds of the keys that start with the one at k.
func (e *Engine) Prefix(k *mem.Key) Bounds {
	return e.startingWith("Prefix", func(plan *keyenc.Encoding) ([]byte, error) { return plan.AppendPrefix(nil, (*byte)(k)) })
}

// Leading returns the bounds of the keys whose first columns equal those of the one at k.
func (e *Engine) Leading(k *mem.Key, columns int) Bounds {
	return e.startingWith("Leading", func(plan *keyenc.Encoding) ([]byte, error) { return plan.AppendLeading(nil, (*byte)(k), columns) })
}

func (e *Engine) startingWith(name string, encode func(*keyenc.Encoding) ([]byte, error)) Bounds {
	op := operation{name: name}
	defer e.end(&op, nil)
	failOn(e.schema.err)
	if e.schema.keys.plan == nil {
		fault.Fail(errNoColumns)
	}
	prefix := orFail(encode(e.schema.keys.plan))
	b := Bounds{lo: tree.Gap{Key: node.Key{Bytes: prefix}, Set: true}}
	// The first key past the prefix is it with its last byte below 0xFF raised.
	for last := len(prefix) - 1; last >= 0 && !b.hi.Set; last-- {
		if prefix[last] != 0xFF {
			b.hi = tree.Gap{Key: node.Key{Bytes: append(prefix[:last:last], prefix[last]+1)}, Set: true}
		}
	}
	return b
}
