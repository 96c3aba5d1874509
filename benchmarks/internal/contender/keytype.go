package contender

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/fpbtree/fpbtree/index"
)

// A KeyType is what the peers and the workloads need to know about K.
type KeyType[K any] struct {
	Name string
	// Copy returns an equal key that shares no memory with k.
	Copy func(k K) K

	less       func(a, b Entry[K]) bool
	encode     func(dst []byte, k K) []byte // in key order, and never empty, which bbolt refuses
	text       bool                         // keys point to bytes
	tidwallMap func(degree int, text bool) Store[K]
	builtin    func() Store[K]
	newMap     func() *index.Map[K, uint64] // index.New, if it takes K
	contender  func(Name, KeyType[K], Config) (Contender[K], error)
}

// Contender is New for the key types declared here. A package that calls New
// compiles every store again for each K, which takes seconds; this does not.
func (t KeyType[K]) Contender(name Name, config Config) (Contender[K], error) {
	return t.contender(name, t, config)
}

const signBit = 1 << 63

// The key types.
var (
	Uint32 = number("uint32", binary.BigEndian.AppendUint32)
	Uint64 = number("uint64", binary.BigEndian.AppendUint64)
	Int64  = number("int64", func(dst []byte, k int64) []byte {
		return binary.BigEndian.AppendUint64(dst, uint64(k)^signBit)
	})
	// Float64 excludes NaN, which the peers cannot hold.
	Float64 = number("float64", encodeFloat)

	String = KeyType[string]{
		Name:       "string",
		Copy:       strings.Clone,
		less:       func(a, b Entry[string]) bool { return a.Key < b.Key },
		encode:     func(dst []byte, k string) []byte { return append(append(dst, k...), 0) },
		text:       true,
		tidwallMap: newTidwallMap[string],
		builtin:    newBuiltin[string],
		newMap:     index.New[string, uint64],
		contender:  New[string],
	}
	Bytes = KeyType[[]byte]{
		Name:      "bytes",
		Copy:      bytes.Clone,
		less:      func(a, b Entry[[]byte]) bool { return bytes.Compare(a.Key, b.Key) < 0 },
		encode:    func(dst, k []byte) []byte { return append(append(dst, k...), 0) },
		text:      true,
		contender: New[[]byte],
	}
	UUID = KeyType[[16]byte]{
		Name:      "uuid",
		Copy:      same[[16]byte],
		less:      lessUUID,
		encode:    func(dst []byte, k [16]byte) []byte { return append(dst, k[:]...) },
		builtin:   newBuiltin[[16]byte],
		contender: New[[16]byte],
	}
)

func number[K cmp.Ordered](name string, encode func([]byte, K) []byte) KeyType[K] {
	return KeyType[K]{
		Name:       name,
		Copy:       same[K],
		less:       func(a, b Entry[K]) bool { return a.Key < b.Key },
		encode:     encode,
		tidwallMap: newTidwallMap[K],
		builtin:    newBuiltin[K],
		newMap:     index.New[K, uint64],
		contender:  New[K],
	}
}

func same[K any](k K) K { return k }

func encodeFloat(dst []byte, k float64) []byte {
	pattern := math.Float64bits(k) | signBit
	if k < 0 {
		pattern = ^pattern
	}
	return binary.BigEndian.AppendUint64(dst, pattern)
}

// lessUUID compares two words, which is much faster than bytes.Compare.
func lessUUID(a, b Entry[[16]byte]) bool {
	if x, y := binary.BigEndian.Uint64(a.Key[:8]), binary.BigEndian.Uint64(b.Key[:8]); x != y {
		return x < y
	}
	return binary.BigEndian.Uint64(a.Key[8:]) < binary.BigEndian.Uint64(b.Key[8:])
}
