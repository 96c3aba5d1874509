package tree

import (
	"math/bits"
	"reflect"

	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

// Without a budget, keys and values may have pointers. Nodes that hold such are
// allocated with a type that shows the collector where those are.

// Go puts a header before an object that has pointers and is between these sizes.
const leastWithHeader, mostWithHeader, objectHeaderBytes = 513, 32<<10 - 8, 8

// fitAllocator returns the size for a leaf that is meant to take a power of two of memory.
// One with pointers gives up a line for Go's header, which would push it into a larger size class.
func (g *Geometry) fitAllocator(size int) int {
	if g.shapes[0].HasPointers() && size >= leastWithHeader {
		return size - g.spec.LineBytes
	}
	return size
}

// typedNodes is the spill.Allocator of a tree whose nodes have pointers.
type typedNodes struct{ leaves, inners nodeArrays }

// nodeArrays are the types of 1, 2, 4… nodes, and last of a whole group of them.
// There are none for nodes without pointers.
type nodeArrays struct {
	layout *node.Layout
	types  []reflect.Type
	// pads are the bytes that come before the first node, to start it on a line.
	pads []int
}

func newTypedNodes(g *Geometry) *typedNodes {
	if g.lone {
		return &typedNodes{leaves: g.newNodeArrays(0, 1)}
	}
	return &typedNodes{g.newNodeArrays(0, g.leavesPerGroup), g.newNodeArrays(1, g.innersPerGroup)}
}

func (g *Geometry) newNodeArrays(level, most int) nodeArrays {
	a := nodeArrays{layout: g.layout(level)}
	for count := 1; count < 2*most && a.layout.HasPointers(); count *= 2 {
		nodes, pad := reflect.ArrayOf(min(count, most), a.layout.GoType()), 0
		if size := int(nodes.Size()); size >= leastWithHeader && size+g.spec.LineBytes <= mostWithHeader {
			pad = g.spec.LineBytes - objectHeaderBytes
		}
		a.pads, a.types = append(a.pads, pad), append(a.types, reflect.StructOf([]reflect.StructField{
			{Name: "Pad", Type: reflect.ArrayOf(pad, reflect.TypeFor[byte]())},
			{Name: "Nodes", Type: nodes},
		}))
	}
	return a
}

func (m *typedNodes) Copy(class spill.Class, from *byte, length, size int) *byte {
	a := &m.leaves
	if class == spill.Routing {
		a = &m.inners
	}
	if a.types == nil || class == spill.Records {
		old := mem.Slice[byte](from, length)
		fresh := make([]byte, size) // with the copy right after it, only the rest is zeroed
		copy(fresh, old)
		return &fresh[0]
	}
	nodeBytes := a.layout.Size()
	i := bits.Len(uint(size/nodeBytes - 1))
	fresh := mem.Add(mem.New(a.types[i]), a.pads[i])
	for offset := 0; offset < length; offset += nodeBytes {
		a.layout.Copy(node.At(fresh, offset), node.At(from, offset))
	}
	return fresh
}

// retire empties a node that is no longer part of the tree, if it has pointers.
func (t *Tree) retire(c node.Child, l *node.Layout) {
	if l.HasPointers() {
		t.Table.Writable(c.Group())
		l.Empty(t.node(c))
	}
}

// retireUnused retires the leaves of a spread that it did not write again.
func (t *Tree) retireUnused(sources, targets []node.Child) {
	if t.memory == nil {
		return
	}
next:
	for _, source := range sources {
		for _, target := range targets {
			if source.Place() == target.Place() {
				continue next
			}
		}
		t.retire(source, t.layout(0))
	}
}
