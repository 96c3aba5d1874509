package pending

import (
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

type changeKind int

const (
	inserted changeKind = iota
	replaced
	deleted
	changeKinds

	notPending = changeKinds
)

// kindsFor returns the kinds of change that a key can have pending.
func kindsFor(inTree bool) (first, last changeKind) {
	if inTree {
		return replaced, deleted
	}
	return inserted, inserted
}

// applied returns what a lookup finds, given what it found in the tree and among the changes of this kind.
func (kind changeKind) applied(inTree, change tree.Entry) tree.Entry {
	switch {
	case change.Payload == nil:
		return inTree
	case kind == deleted:
		return tree.Entry{}
	default:
		return change
	}
}

type buffer struct {
	// paths lead to a Place's key in those of the trees that Locate has searched. They lie
	// here because clearing them for each write would take a tenth of its time.
	paths [changeKinds]tree.Path
	trees [changeKinds]tree.Tree
	// bytes estimates the memory of the trees, and staleBytes the space in the
	// main tree that replaced and deleted entries still take.
	bytes, staleBytes int64
	// hand is where the next flush begins.
	hand       tree.Gap
	ahead      flushAhead
	coldWrites coldWrites
	// metLongRun is set by a scan that has had to pass many deleted entries in a row.
	metLongRun atomic.Bool
}

// reset makes an empty buffer for a main tree whose table is empty.
func (b *buffer) reset(main *tree.Tree) {
	*b = buffer{}
	for kind := range changeKinds {
		b.trees[kind].InitCompanion(main, kind != deleted)
	}
}

// cloneFor returns a copy of the buffer for a clone of its main tree.
func (b *buffer) cloneFor(main *tree.Tree) *buffer {
	clone := &buffer{bytes: b.bytes, staleBytes: b.staleBytes, hand: b.hand}
	for kind := range changeKinds {
		b.trees[kind].CloneCompanion(&clone.trees[kind], main)
	}
	return clone
}

func (b *buffer) len() int { return b.trees[inserted].Len() + b.staleEntries() }

// staleEntries returns how many of the main tree's entries are replaced or deleted.
func (b *buffer) staleEntries() int { return b.trees[replaced].Len() + b.trees[deleted].Len() }

// put adds a key that one of the trees lacks, and returns its entry to fill.
func (b *buffer) put(kind changeKind, key node.Key) tree.Entry {
	t := &b.trees[kind]
	entry := t.Insert(&b.paths[kind], key, tree.Full)
	b.bytes += entryBytes(t, key) + int64(t.Room(entry))
	return entry
}

// change moves a pending key to another of the trees, and returns its new entry.
func (b *buffer) change(at *Place, to changeKind, key node.Key) tree.Entry {
	from, p := &b.trees[at.pending], &b.paths[at.pending]
	from.Own(p) // so that nothing can fail once the key is in both
	entry := b.put(to, key)
	b.removed(1)
	from.Delete(p)
	return entry
}

// entryBytes estimates the memory of an entry, with its share of a leaf's slack.
func entryBytes(t *tree.Tree, key node.Key) int64 {
	return int64(8+len(key.Bytes)+t.PayloadBytes()) * 4 / 3
}

// removed records that count entries are about to leave the buffer.
func (b *buffer) removed(count int) {
	if count > 0 {
		b.bytes -= b.bytes * int64(count) / int64(b.len())
	}
}

// firstKey returns a copy of the first pending key from a gap on, in that direction.
func (b *buffer) firstKey(from *tree.Gap, d tree.Direction) (first node.Key, found bool) {
	for kind := range changeKinds {
		t := &b.trees[kind]
		if key, ok := firstKey(t, from, d); ok && (!found || t.CompareKeys(first, key) == int(d)) {
			first, found = key, true
		}
	}
	return first, found
}

func firstKey(t *tree.Tree, from *tree.Gap, d tree.Direction) (key node.Key, found bool) {
	var (
		scan  tree.Scan
		first tree.Slice
	)
	t.Start(&scan, from, d)
	if t.Next(&scan, &tree.Gap{}, 1, &first) {
		return first.Key(nil, 0), true
	}
	return key, false
}

// coldWrites counts the writes in a row that have gone to one cold group.
type coldWrites struct {
	group  spill.Group
	writes int
}

// continues counts a write, and reports whether there are too many in a row for chance.
func (r *coldWrites) continues(g spill.Group) bool {
	if g != r.group {
		*r = coldWrites{group: g}
	}
	r.writes++
	return r.writes > 2
}
