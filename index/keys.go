package index

import (
	"bytes"
	"fmt"
	"math"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/keyenc"
	"github.com/fpbtree/fpbtree/index/internal/raw"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/node"
	"github.com/fpbtree/fpbtree/spill"
)

const maxKeyBytes = 32 << 10

// keyForm is how a K becomes a node.Key.
type keyForm uint8

const (
	integerKey keyForm = iota // a signed word in the same order
	floatKey                  // the same
	stringKey                 // its own bytes
	sliceKey                  // the same
	arrayKey                  // the same
	plannedKey                // keyenc's encoding
	codecKey                  // the user's
)

type keyCoder[K any] struct {
	form keyForm
	kind node.Kind
	// flip is the top bit of an unsigned integer, extended as a sign.
	flip int64
	// magnitude is the other bits of a float, which a negative one has inverted.
	// Any magnitude over infinity is the one NaN, which is the least word.
	magnitude, infinity int64
	plan                *keyenc.Plan[K]
	codec               Codec[K]
}

func newKeyCoder[K any](codec Codec[K]) (keyCoder[K], error) {
	if codec != nil {
		return keyCoder[K]{form: codecKey, kind: node.Slotted, codec: codec}, nil
	}
	plan, err := keyenc.For[K]()
	if err != nil {
		return keyCoder[K]{}, err
	}
	c := keyCoder[K]{form: plannedKey, kind: node.Slotted, plan: plan}
	switch t, zero := reflect.TypeFor[K](), reflect.Zero(reflect.TypeFor[K]()); {
	case zero.CanInt():
		c.form = integerKey
	case zero.CanUint():
		c.form, c.flip = integerKey, -1<<(t.Bits()-1)
	case zero.CanFloat():
		var infinity K
		reflect.ValueOf(&infinity).Elem().SetFloat(math.Inf(1))
		c.form, c.magnitude, c.infinity = floatKey, math.MaxInt64>>(64-t.Bits()), raw.Signed(infinity)
	case t.Kind() == reflect.String:
		c.form = stringKey
	case t.Kind() == reflect.Slice:
		c.form = sliceKey
	case t.Kind() == reflect.Array:
		c.form = arrayKey
	}
	if c.form <= floatKey {
		c.kind = node.Word32
		if raw.Size[K]() == 8 {
			c.kind = node.Word64
		}
	}
	return c, nil
}

// word returns the word of a numeric key. It is just small enough to inline.
func (c *keyCoder[K]) word(k K) int64 {
	bits := raw.Signed(k)
	if c.form == integerKey {
		return bits ^ c.flip
	}
	if bits&c.magnitude > c.infinity {
		return ^c.magnitude
	}
	if bits == ^c.magnitude { // -0
		return 0
	}
	return bits ^ bits>>63&c.magnitude
}

// onlyFlips reports whether a key's word is the key itself, but for flip.
func (c *keyCoder[K]) onlyFlips() bool { return c.form != floatKey && raw.Size[K]() >= 4 }

// flipped undoes the flip of such a word. With no flip, k may be any key.
func flipped[K any](k K, flip int64) K {
	if flip != 0 {
		if raw.Size[K]() == 8 {
			*raw.Cast[int64](&k) ^= flip
		} else if raw.Size[K]() == 4 {
			*raw.Cast[int32](&k) ^= int32(flip)
		}
	}
	return k
}

// fromWords is the inverse of word, for each of words.
func fromWords[K any, W int32 | int64](c *keyCoder[K], keys []K, words []W) {
	flip, magnitude := W(c.flip), W(c.magnitude)
	keys = keys[:len(words)]
	for i, word := range words {
		word ^= flip ^ word>>(8*raw.Size[W]()-1)&magnitude
		switch k := &keys[i]; raw.Size[K]() {
		case 1:
			*raw.Cast[int8](k) = int8(word)
		case 2:
			*raw.Cast[int16](k) = int16(word)
		default:
			*raw.Cast[W](k) = word
		}
	}
}

// encode returns the tree's key for *k. It may be a view of *k, or of the
// operation's buffer.
func (c *keyCoder[K]) encode(op *operation, k *K) node.Key {
	switch c.form {
	case integerKey, floatKey:
		return node.Key{Word: c.word(*k)}
	case stringKey:
		return node.Key{Bytes: raw.StringBytes(*raw.Cast[string](k))}
	case sliceKey:
		return node.Key{Bytes: *raw.Cast[[]byte](k)}
	case arrayKey:
		return node.Key{Bytes: raw.Bytes(k)}
	case plannedKey:
		b := op.buffer()
		return node.Key{Bytes: b.keep(c.plan.Append(b.free(), *k))}
	default:
		b := op.buffer()
		return node.Key{Bytes: b.keep(orFail(c.codec.Append(b.free(), *k)))}
	}
}

func checkKeySize(key node.Key) {
	if len(key.Bytes) > maxKeyBytes {
		spill.Fail(fmt.Errorf("key %w: %d bytes, and the limit is %d (32 KiB)", ErrTooLarge, len(key.Bytes), maxKeyBytes))
	}
}

// decode returns the key of bytes that the key may keep.
func (c *keyCoder[K]) decode(owned []byte) (k K) {
	switch c.form {
	case stringKey:
		*raw.Cast[string](&k) = raw.String(owned)
	case sliceKey:
		*raw.Cast[[]byte](&k) = owned[:len(owned):len(owned)]
	case arrayKey:
		copy(raw.Bytes(&k), owned)
	case plannedKey:
		decoded, err := c.plan.Decode(raw.String(owned))
		if err != nil {
			spill.Corrupt("%v", err)
		}
		return decoded
	default:
		return orFail(c.codec.Decode(owned[:len(owned):len(owned)]))
	}
	return k
}

// decodeWords fills keys from a slice of a tree of words.
func (c *keyCoder[K]) decodeWords(keys []K, s *tree.Slice) {
	if raw.Size[K]() == 8 {
		fromWords(c, keys, tree.Words[int64](s))
	} else {
		fromWords(c, keys, tree.Words[int32](s))
	}
}

// first returns the first key of a slice.
func (c *keyCoder[K]) first(op *operation, s *tree.Slice) K {
	if c.kind == node.Slotted {
		b := op.buffer()
		return c.decode(bytes.Clone(b.keep(s.AppendKey(b.free(), 0))))
	}
	var key [1]K
	c.decodeWords(key[:], s)
	return key[0]
}
