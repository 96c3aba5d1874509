package baseline

import (
	"fmt"
	"slices"
)

// An inPageTree is the page of a disk-first fpB+-tree: a root over leaf nodes.
// The two differ in width, so that together they fill the page.
//
//	root: | header | nodes in use | first key of each | 16-bit offset of each |
//	node: | entries | keys ... | values ... |
//
// A search prefetches the root, then one node, and an update shifts half a
// node. The offsets are also the jump pointers by which a scan prefetches.
type inPageTree struct {
	rootWords, nodeWords int
	nodes, nodeSlots     int // the most that a page and a node hold
	spare                run // the entries of a page that is being evened out
}

const (
	nodesAt     = pageHeaderWords
	firstKeysAt = nodesAt + 1

	// The cost of fetching a node is firstLineCost, and nextLineCost for each further line.
	firstLineCost, nextLineCost = 150, 10
	// loadedNodeFill is how full a load leaves nodes when the page has nodes to spare.
	loadedNodeFill = 0.7
	// scanDistance is how many nodes ahead a scan prefetches.
	scanDistance = 3
)

// inPageTrees returns, for each width of node, the narrowest root that can address a page of them.
func inPageTrees(pageWords int) (trees []*inPageTree) {
	for nodeWords := lineWords; nodeWords < pageWords/2; nodeWords += lineWords {
		for rootWords := lineWords; rootWords < pageWords/2; rootWords += lineWords {
			nodes := (pageWords - rootWords) / nodeWords
			if firstKeysAt+nodes+ceilDiv(nodes, 2) <= rootWords {
				trees = append(trees, &inPageTree{rootWords: rootWords, nodeWords: nodeWords, nodes: nodes, nodeSlots: (nodeWords - 1) / 2})
				break
			}
		}
	}
	return trees
}

// newInPageTree takes the widths that hold the most entries, among those whose search costs within 10% of the least.
func newInPageTree(pageWords int) *inPageTree {
	trees := inPageTrees(pageWords)
	least := slices.MinFunc(trees, func(a, b *inPageTree) int { return a.searchCost() - b.searchCost() }).searchCost()
	trees = slices.DeleteFunc(trees, func(t *inPageTree) bool { return 10*t.searchCost() > 11*least })
	return slices.MaxFunc(trees, func(a, b *inPageTree) int { return a.capacity() - b.capacity() })
}

// NewDiskFirst is New for a DiskFirst tree whose leaf nodes have the given width, not the computed one.
func NewDiskFirst(pageBytes, nodeLines int) (*Tree, error) {
	t, err := New(DiskFirst, pageBytes)
	if err != nil {
		return nil, err
	}
	for _, layout := range inPageTrees(t.pool.pageWords) {
		if layout.nodeWords == nodeLines*lineWords {
			t.layout = layout
			return t, t.Load(nil, nil, 1)
		}
	}
	return nil, fmt.Errorf("nodes of %d lines do not suit a page of %d bytes", nodeLines, pageBytes)
}

// NodeLines returns the width of a DiskFirst tree's leaf nodes, and otherwise that of a page.
func (t *Tree) NodeLines() int {
	if layout, ok := t.layout.(*inPageTree); ok {
		return layout.nodeWords / lineWords
	}
	return t.pool.pageWords / lineWords
}

func (t *inPageTree) searchCost() int {
	return 2*firstLineCost + ((t.rootWords+t.nodeWords)/lineWords-2)*nextLineCost
}

func (t *inPageTree) capacity() int { return t.nodes * t.nodeSlots }

func (t *inPageTree) firstKeys(p page) []uint32 { return p[firstKeysAt:][:p[nodesAt]:t.nodes] }

func (t *inPageTree) offsets(p page) []uint16 {
	return asHalves(p[firstKeysAt+t.nodes : t.rootWords])[:p[nodesAt]]
}

// A leafNode starts with its number of entries.
type leafNode []uint32

// node returns the page's ith node in key order.
func (t *inPageTree) node(p page, i int) leafNode {
	return leafNode(p[t.offsets(p)[i]:][:t.nodeWords])
}

func (t *inPageTree) entries(n leafNode) run {
	return run{n[1:][:n[0]:t.nodeSlots], n[1+t.nodeSlots:][:n[0]:t.nodeSlots]}
}

// addNode takes the page's next unused node for entries, and makes it the ith in key order.
func (t *inPageTree) addNode(p page, i int, entries run) {
	offset := t.rootWords + int(p[nodesAt])*t.nodeWords
	var first uint32 // the first node takes every key below the second's
	if i > 0 {
		first = entries.keys[0]
	}
	_ = slices.Insert(t.firstKeys(p), i, first) // in place: the root has the capacity
	_ = slices.Insert(t.offsets(p), i, uint16(offset))
	p[nodesAt]++
	n := t.node(p, i)
	n[0] = uint32(len(entries.keys))
	copy(t.entries(n).keys, entries.keys)
	copy(t.entries(n).values, entries.values)
}

func (t *inPageTree) load(p page, entries run) {
	n := len(entries.keys)
	nodes := min(max(ceilDiv(n, int(loadedNodeFill*float64(t.nodeSlots))), 1), t.nodes)
	p.setLen(n)
	p[nodesAt] = 0
	for i := range nodes {
		t.addNode(p, i, entries.slice(i*n/nodes, (i+1)*n/nodes))
	}
}

func (t *inPageTree) runOf(p page, key uint32) int {
	prefetch(p[:t.rootWords])
	return searchFetched(t.firstKeys(p), key) - 1
}

// find returns the node for key, its place in key order, and how many of its keys are <= key.
func (t *inPageTree) find(p page, key uint32) (n leafNode, i, rank int) {
	i = t.runOf(p, key)
	n = t.node(p, i)
	prefetch(n)
	return n, i, searchFetched(n[1:][:n[0]], key)
}

func (t *inPageTree) floor(p page, key uint32) (k, value uint32, ok bool) {
	n, _, rank := t.find(p, key)
	return t.entries(n).floor(rank)
}

// insert makes room in a full node by splitting it or, with no node unused, by
// evening out the page. It gives up once that would not free a slot in every node.
func (t *inPageTree) insert(p page, key, value uint32) outcome {
	n, i, rank := t.find(p, key)
	switch result := t.entries(n).put(rank, key, value); {
	case result == added:
		n[0]++
		p.setLen(p.len() + 1)
		return added
	case result == replaced:
		return replaced
	case int(p[nodesAt]) < t.nodes:
		half := t.nodeSlots / 2
		t.addNode(p, i+1, t.entries(n).slice(half, t.nodeSlots))
		n[0] = uint32(half)
		return t.insert(p, key, value)
	case p.len() < t.capacity()-t.nodes:
		t.spare = gather(t, p, t.spare).with(key, value)
		t.load(p, t.spare)
		return added
	}
	return full
}

func (t *inPageTree) remove(p page, key uint32) bool {
	n, _, rank := t.find(p, key)
	found := t.entries(n).drop(rank, key)
	if found {
		n[0]--
		p.setLen(p.len() - 1)
	}
	return found
}

func (t *inPageTree) run(p page, i int, next page) (run, bool) {
	nodes := int(p[nodesAt])
	if i >= nodes {
		return run{}, false
	}
	if i == 0 && next != nil {
		prefetch(next[:t.rootWords])
	}
	if ahead := i + scanDistance; ahead < nodes {
		prefetch(t.node(p, ahead))
	} else if next != nil && ahead-nodes < int(next[nodesAt]) {
		prefetch(t.node(next, ahead-nodes))
	}
	return t.entries(t.node(p, i)), true
}
