package node

import "github.com/fpbtree/fpbtree/internal/mem"

// Shape is what a Layout is made from.
type Shape struct {
	Kind         Kind
	PayloadBytes int
	Inner        bool
	// InlineBytes is how much of a slotted key a node holds. A longer key is
	// stored as that many bytes and then RefBytes.
	InlineBytes int
	// ValueBytes, unless 0, is the longest value that a slotted leaf holds: see cell.go.
	ValueBytes int
	// SealBytes at the end of a node are kept free for checksums.
	SealBytes                                 int
	NoInterpolation, NoPrefixSkip, NoPrefetch bool

	// ComparedKeys is the type of Compared keys, and Payloads that of a leaf's payloads if they
	// have pointers. The collector must know such a node's memory as its GoType.
	ComparedKeys, Payloads *mem.Type
	EntryKey               EntryKey // of Headed keys
	// KeyLimit, unless 0, bounds the number of words or compared keys in a node.
	KeyLimit int
}

// BytesFor returns the least node size that holds that many keys, however long.
func (s Shape) BytesFor(keys int) int {
	payloads := (keys + s.extraPayloads()) * s.PayloadBytes
	if s.Kind == Slotted {
		return keys*(headBytes+slotBytes+s.InlineBytes+RefBytes+s.ValueBytes) + payloads + trailerBytes + s.sealOverhang()
	}
	if s.Kind == Headed {
		payloads += prefixRoom
	}
	return align8(keys*s.keyBytes()) + payloads + trailerBytes + s.sealOverhang()
}

func (s Shape) extraPayloads() int {
	if s.Inner {
		return 1
	}
	return 0
}

func (s Shape) keyBytes() int {
	switch s.Kind {
	case Word32:
		return 4
	case Compared:
		return s.ComparedKeys.Size
	default:
		return 8
	}
}

func align8(n int) int { return (n + 7) &^ 7 }

// HasPointers reports whether the shape's nodes hold pointers.
func (s *Shape) HasPointers() bool {
	return s.Payloads != nil || s.Kind == Compared && s.ComparedKeys.HasPointers
}
