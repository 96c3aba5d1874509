package engine

import (
	"bytes"

	"github.com/fpbtree/fpbtree/index/internal/keyenc"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// These are where shifting values in a leaf costs more than the extra miss of keeping them
// outside it. Pointers cost more to shift, and the collector reads each leaf that a clone copies.
const maxLeafValueBytes, maxLeafPointerValueBytes = 256, 128

// holding is how a leaf holds a key.
type holding uint8

const (
	asWord    holding = iota
	asItself          // the Go value: beside its value in a headed leaf, or among the keys for an Order
	asPointer         // to a copy that never changes, for an Order
	asString          // of its encoding, in a headed leaf: for keys that the caller could change, or that are costly to encode
	asSlotted         // its encoding in a slotted leaf, which can spill
)

// HeadedEntry is the payload of a headed leaf. The value comes first, as in every payload.
type HeadedEntry[K, V any] struct {
	Value V
	Key   K
}

// Memories are the Go types that a map of K and V may need to move.
type Memories struct {
	Keys, Values mem.Memory
	// These are of HeadedEntry[K, V], HeadedEntry[string, V] and HeadedEntry[K, *mem.Value].
	Entries, WithString, WithPointer mem.Memory
}

func (c *keyCoder) chooseHolding(budgeted bool) {
	if c.form == plannedKey {
		c.held = c.plan.Held()
	}
	switch small := c.Size > 0 && c.Size <= keyenc.MaxHeldBytes; {
	case c.isNumber():
		c.holding = asWord
	case c.form == largeKey:
		c.holding = asPointer
	case budgeted:
		c.holding = asSlotted
	case c.form == comparedKey, c.form == stringKey, small && (c.form == arrayKey || c.held != nil):
		c.holding, c.normalizes = asItself, c.held != nil && c.held.Normalizes()
	default:
		c.holding = asString
	}
	c.inHeadedLeaf = c.holding == asString || c.holding == asItself && c.form != comparedKey
	c.liesInLeaf = c.holding == asWord && c.Size >= 4 || c.holding == asItself
}

// describe fills in what a tree must know of the keys and the values.
func (s *Schema) describe(spec *tree.Spec, memories Memories) {
	keys, values := &s.keys, &s.values
	spec.Values, spec.ValueType = values.kind, values.Type
	if values.kind == tree.ByPointer {
		spec.ValueType = mem.PointerType
	}
	switch {
	case keys.holding == asWord && keys.Size == 8:
		spec.Keys = node.Word64
	case keys.holding == asWord:
		spec.Keys = node.Word32
	case keys.holding == asSlotted:
		spec.Keys = node.Slotted
	case keys.holding == asPointer:
		spec.Keys, spec.ComparedKeys = node.Compared, mem.PointerType
	case keys.form == comparedKey:
		spec.Keys, spec.ComparedKeys = node.Compared, keys.Type
	default:
		spec.Keys, spec.ValueType = node.Headed, mem.NewType(s.entryMemory(memories))
		keys.offset = int(spec.ValueType.Reflect.Field(1).Offset)
		spec.EntryKey.Offset = keys.offset
		if keys.holding == asItself && keys.form == arrayKey {
			spec.EntryKey.ArrayBytes = keys.Size
		} else if keys.holding == asItself && keys.form == plannedKey {
			spec.EntryKey.Encoder = keys.held
		}
	}
}

func (s *Schema) entryMemory(memories Memories) mem.Memory {
	switch byPointer := s.values.kind == tree.ByPointer; {
	case s.keys.holding == asString && byPointer:
		return mem.Of[HeadedEntry[string, *mem.Value]]{}
	case s.keys.holding == asString:
		return memories.WithString
	case byPointer:
		return memories.WithPointer
	default:
		return memories.Entries
	}
}

// store completes a new entry of a headed leaf with the key at k, which has that encoding.
// Other leaves have stored the key already.
func (c *keyCoder) store(entry *node.Payload, k *mem.Key, encoded []byte) {
	switch at := (*mem.Key)(mem.Add(entry, c.offset)); {
	case c.holding == asString:
		*mem.Cast[string](at) = string(encoded)
	case !c.inHeadedLeaf:
	case c.form == stringKey:
		*mem.Cast[string](at) = *mem.Cast[string](k)
	default:
		c.Copy(at, k)
		if c.normalizes {
			c.held.Normalize((*byte)(at))
		}
	}
}

// load stores at k the key that lies at stored in a leaf that is not slotted.
func (c *keyCoder) load(stored, k *mem.Key) {
	switch c.holding {
	case asWord:
		c.setNumber(k, mem.Signed(stored, max(c.Size, 4)))
	case asItself:
		c.Copy(k, stored)
	case asPointer:
		c.Copy(k, *mem.Cast[*mem.Key](stored))
	default:
		encoded := mem.StringBytes(*mem.Cast[string](stored))
		if c.mayChangeBytes() {
			encoded = append(make([]byte, 0, len(encoded)), encoded...)
		}
		c.decode(encoded, k)
	}
}

// loadFirst stores the first key of a slice at k.
func (c *keyCoder) loadFirst(op *operation, s *tree.Slice, k *mem.Key) {
	if c.holding != asSlotted {
		c.load(s.KeyAt(0), k)
		return
	}
	a := op.arena()
	encoded := a.keep(s.AppendKey(a.free(), 0))
	if c.sharesBytes() {
		encoded = bytes.Clone(encoded)
	}
	c.decode(encoded, k)
}
