package cache

import (
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"
	"strings"
	"sync"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/keyenc"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// maxKeyBytes is the most that an index.Map stores in a key.
const maxKeyBytes = keyenc.MaxBytes

// A keyHash names a key to ristretto.
type keyHash uint64

// A cacheKey is a key in the two forms that the cache works with.
type cacheKey struct {
	encoded string
	hash    keyHash
}

// A keyKind says how a hit gets from a K to its hash.
type keyKind uint8

const (
	encodedKeys  keyKind = iota // by encoding it
	integerKeys                 // by scrambling its bits, so that no two collide
	verbatimKeys                // a string or []byte is its own encoding
)

// keyCoder converts between a K and a cacheKey, by a plan or else by a codec.
type keyCoder[K any] struct {
	kind     keyKind
	seed     maphash.Seed
	hashMask keyHash // all ones, except where a test wants collisions
	plan     *keyenc.Plan[K]
	codec    index.Codec[K]
	buffers  sync.Pool // of *[]byte
}

func newKeyCoder[K any](codec index.Codec[K]) (*keyCoder[K], error) {
	c := &keyCoder[K]{seed: maphash.MakeSeed(), hashMask: ^keyHash(0), codec: codec}
	c.buffers.New = func() any { return new([]byte) }
	if codec != nil {
		return c, nil
	}
	var err error
	c.plan, err = keyenc.For[K]()
	if err != nil {
		return nil, fmt.Errorf("cache: %w", keyenc.SuggestCodec(err, "Config.KeyCodec"))
	}
	switch zero := reflect.Zero(reflect.TypeFor[K]()); {
	case zero.CanInt(), zero.CanUint():
		c.kind = integerKeys
	case c.plan.Verbatim() && zero.Kind() != reflect.Array:
		c.kind = verbatimKeys
	}
	return c, nil
}

// integerHash spreads every bit of an integer key over the hash, because
// ristretto picks counters and locks by the low bits alone. Each step can be
// undone, so distinct keys keep distinct hashes.
func integerHash[K any](k K) keyHash {
	const odd = 0x9E3779B97F4A7C15
	h := keyHash(mem.Signed(mem.Cast[mem.Key](&k), mem.Size[K]()))
	h = (h ^ h>>32) * odd
	h = (h ^ h>>32) * odd
	return h ^ h>>32
}

// verbatim views a string or []byte as a string. The two begin alike in memory.
func verbatim[K any](k K) string { return *mem.Cast[string](&k) }

func (c *keyCoder[K]) isNil(k K) bool {
	switch reflect.TypeFor[K]().Kind() {
	case reflect.Slice, reflect.Pointer, reflect.Map, reflect.Interface:
		return *mem.Cast[*byte](&k) == nil // each begins with a pointer
	default:
		return false
	}
}

// hash returns the hash of a key that was encoded earlier.
func (c *keyCoder[K]) hash(encoded string) keyHash {
	if c.kind == integerKeys {
		k, _ := c.plan.Decode(encoded) // every encoding of an integer decodes
		return integerHash(k)
	}
	return c.hashed(encoded).hash
}

func (c *keyCoder[K]) hashed(encoded string) cacheKey {
	return cacheKey{encoded, keyHash(maphash.String(c.seed, encoded)) & c.hashMask}
}

// borrow returns the cacheKey of k without allocating. It is valid until the
// buffer is given back with release, which is due even after an error.
func (c *keyCoder[K]) borrow(k K) (key cacheKey, buffer *[]byte, err error) {
	if c.kind == verbatimKeys {
		return c.hashed(verbatim(k)), nil, nil
	}
	buffer = c.buffers.Get().(*[]byte)
	if c.codec == nil {
		*buffer = c.plan.Append((*buffer)[:0], k)
	} else {
		*buffer, err = c.codec.Append((*buffer)[:0], k)
	}
	if err != nil {
		return key, buffer, fmt.Errorf("encoding a key with Config.KeyCodec: %w", err)
	}
	if c.kind == integerKeys {
		return cacheKey{mem.String(*buffer), integerHash(k)}, buffer, nil
	}
	return c.hashed(mem.String(*buffer)), buffer, nil
}

func (c *keyCoder[K]) release(buffer *[]byte) {
	if buffer != nil && cap(*buffer) <= 2*maxKeyBytes {
		c.buffers.Put(buffer)
	}
}

// encode returns the encoding of k, in memory of its own.
func (c *keyCoder[K]) encode(k K) (string, error) {
	key, buffer, err := c.borrow(k)
	defer c.release(buffer)
	return strings.Clone(key.encoded), err
}

func (c *keyCoder[K]) decode(encoded string) (K, error) {
	if c.codec != nil {
		return c.codec.Decode([]byte(encoded))
	}
	return c.plan.Decode(encoded)
}

var errCodecHasNoColumns = errors.New("keys with a KeyCodec have no prefixes or columns")

func (c *keyCoder[K]) bound(k K) (string, error) {
	if c.codec == nil {
		if err := c.plan.CheckBound(k); err != nil {
			return "", err
		}
	}
	return c.encode(k)
}

func (c *keyCoder[K]) prefix(p K) ([]byte, error) {
	if c.codec != nil {
		return nil, errCodecHasNoColumns
	}
	return c.plan.AppendPrefix(nil, p)
}

func (c *keyCoder[K]) leading(k K, columns int) ([]byte, error) {
	if c.codec != nil {
		return nil, errCodecHasNoColumns
	}
	return c.plan.AppendLeading(nil, k, columns)
}
