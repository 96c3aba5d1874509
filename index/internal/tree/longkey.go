package tree

import (
	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/node"
)

// A slotted key that is longer than inlineBytes is stored as that many bytes
// and the reference to a record of the rest. Each stored copy, in a leaf or as
// a separator, owns its record.

func (t *Tree) isLong(key []byte) bool { return len(key) > t.inlineBytes }

// needsRecord reports whether a key is too long for its leaf.
func (t *Tree) needsRecord(key node.Key) bool { return t.slotted() && t.isLong(key.Bytes) }

func (t *Tree) refOf(stored []byte) *record.Ref { return (*record.Ref)(stored[t.inlineBytes:]) }

// storeKey appends the stored form of a long key to dst.
func (t *Tree) storeKey(dst, key []byte) []byte {
	ref := t.records.Put(key[t.inlineBytes:], false)
	return append(append(dst, key[:t.inlineBytes]...), ref[:]...)
}

// expandKey turns the stored key at dst[from:] into the whole key.
func (t *Tree) expandKey(dst []byte, from int) []byte {
	if !t.isLong(dst[from:]) {
		return dst
	}
	ref := *t.refOf(dst[from:])
	return t.records.Append(dst[:from+t.inlineBytes], &ref)
}

// eachKeyRecord calls visit with the records of a node's keys [from, to).
func (t *Tree) eachKeyRecord(l *node.Layout, n node.Node, from, to int, visit func(*record.Ref)) {
	if t.records.Len() == 0 || l.Kind() != node.Slotted {
		return
	}
	for slot := from; slot < to; slot++ {
		if ref := l.Ref(n, slot); ref != nil {
			visit((*record.Ref)(ref))
		}
	}
}

func (t *Tree) releaseKeys(l *node.Layout, n node.Node, from, to int) {
	t.eachKeyRecord(l, n, from, to, t.records.Free)
}

// separator returns the shortest key that is not below left and is below
// right, all three in stored form. It is valid until the next call.
func (t *Tree) separator(s *scratch, left, right node.Key) node.Key {
	if !t.hasBytes() {
		return left
	}
	for i, stored := range [...][]byte{left.Bytes, right.Bytes} {
		s.keys[i] = append(s.keys[i][:0], stored...)
		if t.slotted() {
			s.keys[i] = t.expandKey(s.keys[i], 0)
		}
	}
	shortest, above := s.keys[0], s.keys[1]
	if _, shared := node.Compare(shortest, above, 0); shared+1 < min(len(shortest), len(above)) {
		shortest = above[:shared+1]
	}
	if !t.isLong(shortest) {
		return node.Key{Bytes: shortest}
	}
	s.keys[2] = t.storeKey(s.keys[2][:0], shortest)
	s.newRecords = append(s.newRecords, *t.refOf(s.keys[2]))
	return node.Key{Bytes: s.keys[2]}
}
