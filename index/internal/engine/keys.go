package engine

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/fpbtree/fpbtree/index/internal/keyenc"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
	"github.com/fpbtree/fpbtree/node"
)

// MaxKeyBytes is the length of the longest key, once encoded.
const MaxKeyBytes = keyenc.MaxBytes

// ComparedByPointer reports whether keys of that size, in a map with an Order, lie
// outside the nodes, which then hold pointers to them.
func ComparedByPointer(size int) bool { return size == 0 || size > keyenc.MaxHeldBytes }

// keyForm is how a key becomes a node.Key.
type keyForm uint8

const (
	integerKey  keyForm = iota // a signed word in the same order
	floatKey                   // the same
	stringKey                  // its own bytes
	sliceKey                   // the same
	arrayKey                   // the same
	plannedKey                 // keyenc's encoding
	codecKey                   // the user's
	comparedKey                // itself, for an Order to compare
	largeKey                   // a pointer to it, for the same
)

type keyCoder struct {
	mem.Typed[mem.Key]
	form    keyForm
	holding holding
	// liesInLeaf means that a leaf's keys can be read as they are, or as the words of numbers.
	liesInLeaf   bool
	inHeadedLeaf bool
	// normalizes means that a key is changed as it is stored.
	normalizes bool
	// mayBeNil means that the key's first word is a pointer, which is nil only in a nil key.
	mayBeNil bool
	// flip is the top bit of an unsigned integer, extended as a sign.
	flip int64
	// magnitude is the other bits of a float, which a negative one has inverted.
	// Any magnitude over infinity is the one NaN, which is the least word.
	magnitude, infinity int64
	plan                *keyenc.Encoding
	codec               valueenc.Encoding
	// held is set for planned keys that can be held as Go values.
	held *keyenc.Held
	// offset is that of the key in the entry of a headed leaf.
	offset int
}

func newKeyCoder(keyType *mem.Type, codec valueenc.Encoding, ordered bool) (c keyCoder, err error) {
	c = keyCoder{Typed: mem.Typed[mem.Key]{Type: keyType}, form: plannedKey, codec: codec}
	c.mayBeNil = slices.Contains([]reflect.Kind{reflect.Slice, reflect.Pointer, reflect.Map, reflect.Interface}, c.Reflect.Kind())
	switch {
	case ordered && ComparedByPointer(c.Size):
		c.form = largeKey
	case ordered:
		c.form = comparedKey
	case codec != nil:
		c.form = codecKey
	default:
		c.plan, err = keyenc.ForType(c.Reflect)
		if err == nil {
			c.chooseBuiltInForm()
		}
	}
	return c, keyenc.SuggestCodec(err, "Options.KeyCodec")
}

func (c *keyCoder) chooseBuiltInForm() {
	switch t, zero := c.Reflect, reflect.Zero(c.Reflect); {
	case zero.CanInt():
		c.form = integerKey
	case zero.CanUint():
		c.form, c.flip = integerKey, -1<<(t.Bits()-1)
	case zero.CanFloat():
		c.form, c.magnitude, c.infinity = floatKey, math.MaxInt64, int64(math.Float64bits(math.Inf(1)))
		if c.Size == 4 {
			c.magnitude, c.infinity = math.MaxInt32, int64(math.Float32bits(float32(math.Inf(1))))
		}
	case !c.plan.Verbatim():
	case t.Kind() == reflect.String:
		c.form = stringKey
	case t.Kind() == reflect.Slice:
		c.form = sliceKey
	default:
		c.form = arrayKey
	}
}

// isEncoded reports whether a leaf holds the key's encoding in place of the key.
func (c *keyCoder) isEncoded() bool { return c.holding >= asString }

func (c *keyCoder) isNumber() bool { return c.form <= floatKey }

// word returns the word of a numeric key, given its bits as mem.Signed reads them.
func (c *keyCoder) word(bits int64) int64 {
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

// setNumber stores the key of a word at k.
func (c *keyCoder) setNumber(k *mem.Key, word int64) {
	mem.SetSigned(k, c.Size, word^c.flip^word>>63&c.magnitude)
}

// fromWords turns an array of the words of numbers into the numbers.
func (c *keyCoder) fromWords(words *mem.Key, count int) {
	for i := range count {
		k := c.At(words, i)
		c.setNumber(k, mem.Signed(k, c.Size))
	}
}

// shortKey is room on the stack for a key's encoding.
type shortKey [node.ShortKeyBytes]byte

// encodeShort is encode without an operation, for a shortcut. The key is not a number.
// It reports false for one that needs more room, or is too long to store.
func (c *keyCoder) encodeShort(room *shortKey, k *mem.Key) (key node.Sought, ok bool) {
	switch c.form {
	case plannedKey:
		key.Bytes, ok = c.held.AppendWithin(room[:0], (*byte)(k))
		key.Original = k
		return key, ok
	case stringKey, sliceKey: // a slice is laid out as a string, and then its capacity
		key.Bytes = mem.StringBytes(*mem.Cast[string](k))
	default:
		key.Bytes = mem.Slice[byte](k, c.Size)
	}
	return key, len(key.Bytes) <= MaxKeyBytes
}

// encode returns the tree's key for *k. It may be a view of *k, or of the operation's arena.
func (c *keyCoder) encode(op *operation, k *mem.Key) node.Key {
	switch c.form {
	case integerKey, floatKey:
		return node.Key{Word: c.word(mem.Signed(k, c.Size))}
	case stringKey:
		return node.Key{Bytes: mem.StringBytes(*mem.Cast[string](k))}
	case sliceKey:
		return node.Key{Bytes: *mem.Cast[[]byte](k)}
	case arrayKey, comparedKey:
		return node.Key{Bytes: mem.Slice[byte](k, c.Size)}
	case largeKey:
		op.largeKey = k.Lend()
		return node.Key{Bytes: mem.Bytes(&op.largeKey)}
	case plannedKey:
		b := op.arena()
		return node.Key{Bytes: b.keep(c.plan.Append(b.free(), (*byte)(k)))}
	default:
		b := op.arena()
		return node.Key{Bytes: b.keep(orFail(c.codec.Append(b.free(), mem.Lend((*byte)(k)))))}
	}
}

// prepareToStore checks the operation's key, and makes it fit to be put in a node.
func (c *keyCoder) prepareToStore(op *operation, key node.Key) {
	if c.form == largeKey {
		op.largeKey = c.Clone(op.largeKey)
	} else if len(key.Bytes) > MaxKeyBytes {
		size := fmt.Sprint(len(key.Bytes))
		if c.form == plannedKey { // whose encoding stops just past the limit
			size = "at least " + size
		}
		fault.Fail(fmt.Errorf("key %w: %s bytes, and the limit is %d (32 KiB)", ErrTooLarge, size, MaxKeyBytes))
	}
}

// keep returns a copy of an encoded key that outlasts the operation.
func (c *keyCoder) keep(key node.Key) node.Key {
	switch c.form {
	case comparedKey:
		return node.Key{Bytes: mem.Slice[byte](c.Clone((*mem.Key)(&key.Bytes[0])), c.Size)}
	case largeKey:
		pointer := c.Clone(*mem.Cast[*mem.Key](&key.Bytes[0]))
		return node.Key{Bytes: mem.Bytes(&pointer)}
	default:
		return node.Key{Word: key.Word, Bytes: append([]byte(nil), key.Bytes...)}
	}
}

// sharesBytes reports whether decode leaves a key pointing into its bytes.
func (c *keyCoder) sharesBytes() bool { return c.form != arrayKey }

// mayChangeBytes reports whether whoever gets such a key may then write to them.
func (c *keyCoder) mayChangeBytes() bool { return c.form == sliceKey || c.form == codecKey }

// decode fills the zero key at k from the bytes of a slotted key.
func (c *keyCoder) decode(encoded []byte, k *mem.Key) {
	switch c.form {
	case stringKey:
		*mem.Cast[string](k) = mem.String(encoded)
	case sliceKey:
		*mem.Cast[[]byte](k) = encoded[:len(encoded):len(encoded)]
	case arrayKey:
		copy(mem.Slice[byte](k, c.Size), encoded)
	case plannedKey:
		if err := c.plan.Decode(mem.String(encoded), (*byte)(k)); err != nil {
			fault.Corrupt("%v", err)
		}
	default:
		failOn(c.codec.Decode(encoded[:len(encoded):len(encoded)], mem.Lend((*byte)(k))))
	}
}

// lasting returns the tree's key for *k, in memory that will not change. It cannot fail, so k has no codec.
func (c *keyCoder) lasting(k *mem.Key) node.Key {
	switch c.form {
	case integerKey, floatKey:
		return node.Key{Word: c.word(mem.Signed(k, c.Size))}
	case stringKey:
		return node.Key{Bytes: mem.StringBytes(*mem.Cast[string](k))}
	case plannedKey:
		var room shortKey
		return c.keep(node.Key{Bytes: c.plan.Append(room[:0], (*byte)(k))})
	default:
		var op operation
		return c.keep(c.encode(&op, k))
	}
}
