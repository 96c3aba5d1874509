package index

import (
	"slices"

	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/spill"
)

// box holds the values of one leaf group, when they have pointers or are large.
// A value stays put while its entry moves within the group.
type box[V any] struct {
	values []V
	unused []tree.BoxIndex
}

func newBox[V any]() tree.Box { return new(box[V]) }

func (b *box[V]) add(v V) tree.BoxIndex {
	if last := len(b.unused) - 1; last >= 0 {
		i := b.unused[last]
		b.values[i], b.unused = v, b.unused[:last]
		return i
	}
	if n := len(b.values); n == cap(b.values) { // append would double what soon stops growing
		b.values = append(slices.Grow([]V(nil), n+n/4+4), b.values...)
	}
	b.values = append(b.values, v)
	return tree.BoxIndex(len(b.values) - 1)
}

func (b *box[V]) Drop(i tree.BoxIndex) {
	clear(b.values[i : i+1])
	b.unused = append(b.unused, i)
}

func (b *box[V]) MoveTo(other tree.Box, i tree.BoxIndex) tree.BoxIndex {
	moved := other.(*box[V]).add(b.values[i])
	b.Drop(i)
	return moved
}

func (b *box[V]) Len() int { return len(b.values) - len(b.unused) }

func (b *box[V]) Clone() spill.Side { return &box[V]{slices.Clone(b.values), slices.Clone(b.unused)} }

func (b *box[V]) Bytes() int {
	return raw.Size[box[V]]() + cap(b.values)*raw.Size[V]() + cap(b.unused)*raw.Size[tree.BoxIndex]()
}
