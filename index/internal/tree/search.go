package tree

import (
	"math/bits"

	"github.com/fpbtree/fpbtree/index/internal/record"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Entry is where a value is stored, until the tree next changes or spills.
type Entry struct {
	// Payload is nil if the key is absent.
	Payload *node.Payload
	// leaf is set if it is slotted, since an Encoded value lies apart from its payload.
	leaf node.Node
}

func (g *Geometry) entryIn(leaf node.Node, slot int) Entry {
	return Entry{g.layouts[0].Payload(leaf, slot), leaf}
}

// entryAt returns the entry that p leads to, in a hot leaf.
func (t *Tree) entryAt(p *Path) Entry { return t.entryIn(t.node(p[0].Child), p[0].Slot) }

// purpose is why a key is sought.
type purpose uint8

const (
	toLookUp purpose = iota
	toScan
	toWrite
)

// Find looks a key up.
func (t *Tree) Find(key node.Key) Entry { return t.seek(nil, key, toLookUp) }

// Seek looks a key up, and leads p to the gap before the least key not below it.
func (t *Tree) Seek(p *Path, key node.Key) Entry { return t.seek(p, key, toScan) }

// SeekToWrite is Seek for a path that will be written.
func (t *Tree) SeekToWrite(p *Path, key node.Key) Entry { return t.seek(p, key, toWrite) }

func (t *Tree) seek(p *Path, key node.Key, why purpose) Entry {
	if t.canWalk() {
		return t.walk(p, key.Word, why)
	}
	if t.lone && t.words() {
		slot, payload := t.findLone(key.Word)
		if p != nil {
			p[0] = node.Step{Child: t.root, Slot: slot}
		}
		return Entry{Payload: payload}
	}
	if t.headed() {
		return Entry{Payload: t.FindHeaded(p, node.Sought{Bytes: key.Bytes})}
	}
	if t.slotted() {
		return t.seekBytes(p, key.Bytes, why)
	}
	if t.compared() {
		return t.seekCompared(p, (*mem.Key)(&key.Bytes[0]))
	}
	return t.descend(key, &descent{purpose: why}, p)
}

// cachedEntries is how many entries are likely to be in the processor's nearer
// caches already, so that prefetching their nodes would only cost time.
const cachedEntries = 4096

// descent is a search on its way down.
type descent struct {
	at      node.Child
	knots   node.Knots // words
	shared  int        // slotted keys: leading bytes that everything below shares with the key
	purpose purpose
	trace   *Trace
}

func (t *Tree) descend(key node.Key, d *descent, p *Path) (e Entry) {
	d.at, d.knots = t.root, t.knots
	for level := t.height - 1; level >= 0; level-- {
		at := d.at
		// These read more than a window, and upper nodes are in the cache already.
		if !t.words() && level < 2 && t.entries > cachedEntries || level == 0 && d.purpose != toLookUp && t.words() {
			l := t.layout(level)
			l.Prefetch(t.locate(at))
		}
		var slot int
		slot, e = t.search(d, level, key)
		if p != nil {
			p[level%maxHeight] = node.Step{Child: at, Slot: slot}
		}
	}
	return e
}

// search finds key's slot in the node that d is at. In an inner node it moves d
// to that child; in a leaf it returns the entry.
func (t *Tree) search(d *descent, level int, key node.Key) (slot int, e Entry) {
	n := t.locate(d.at)
	if level == 0 && t.slotted() && d.trace == nil {
		t.verifySearch(d.at, n, key.Bytes, d.purpose)
	} else if !t.words() {
		t.verify(d.at, n, spill.AllBlocks)
	}
	return t.searchNode(d, n, level, key)
}

// searchNode is search in a node that has been located and, unless it holds words, verified.
func (t *Tree) searchNode(d *descent, n node.Node, level int, key node.Key) (slot int, e Entry) {
	l, c := t.layout(level), d.at
	var tally *node.Tally
	if d.trace != nil {
		tally = &d.trace.Tally
		d.trace.Nodes++
		d.trace.enter(t, c.Group())
	}
	var equal bool
	switch {
	case l.Kind() == node.Headed:
		slot, equal = l.ProbeHeaded(n, c.Len(), key.Bytes, d.shared, tally)
	case t.hasBytes():
		m := l.SearchBytes(n, c.Hint(), key.Bytes, d.shared, tally)
		if m.Ties > 0 {
			m = t.breakTies(d, l, n, key.Bytes, m)
		}
		slot, equal, d.shared = m.Slot, m.Equal, m.Shared
	case t.compared():
		slot, equal = t.searchCompared((*mem.Key)(l.Words(n)), c.Len(), key)
		if tally != nil {
			tally.Probes += bits.Len(uint(c.Len()))
		}
	default:
		if tally != nil {
			slot = l.ProbeWord(n, c.Hint(), key.Word, d.knots, tally)
		} else {
			slot = l.SearchWord(n, c.Hint(), key.Word, d.knots)
		}
		if t.Table.HasCold() {
			s := wordSearch{at: c, node: n}
			s.found(t.Geometry, level, slot, key.Word)
			t.prove(&s, level, key.Word, 0)
		}
		equal = slot < c.Len() && l.Word(n, slot) == key.Word
		d.knots = l.Narrow(n, c.Len(), slot, d.knots)
	}
	if level > 0 {
		d.at = *childOf(l, n, slot)
	} else if equal {
		e = t.entryIn(n, slot)
	}
	return slot, e
}

// breakTies finishes a search among long keys by their records, skipping what
// both of its bounds share with the key.
func (t *Tree) breakTies(d *descent, l *node.Layout, n node.Node, key []byte, m node.Match) node.Match {
	rest := key[t.inlineBytes:]
	sharedLo := max(d.shared-t.inlineBytes, 0)
	sharedHi := sharedLo
	for hi := m.Slot + m.Ties; m.Slot < hi; {
		mid := (m.Slot + hi) / 2
		ref := (*record.Ref)(l.Ref(n, mid))
		skip := min(sharedLo, sharedHi)
		if t.spec.NoPrefixSkip {
			skip = 0
		}
		order, shared := t.records.Compare(ref, rest, skip)
		if d.trace != nil {
			d.trace.Probes++
			d.trace.Bytes += shared - skip + 1
			d.trace.enterRecord(t, ref)
		}
		if order < 0 {
			m.Slot, sharedLo = mid+1, shared
		} else {
			hi, sharedHi, m.Equal = mid, shared, order == 0
		}
	}
	if both := min(sharedLo, sharedHi); both > 0 {
		m.Shared = t.inlineBytes + both
	}
	return m
}

// seekParent is Seek as far as the leaf parent.
func (t *Tree) seekParent(p *Path, key node.Key) {
	d := descent{at: t.root, knots: t.knots}
	for level := t.height - 1; level > 0; level-- {
		at := d.at
		slot, _ := t.search(&d, level, key)
		p[level] = node.Step{Child: at, Slot: slot}
	}
}
