package numbered

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
)

// Pebble is a pebble database as a Scanner.
type Pebble[K Key, V Value] struct {
	DB     *pebble.DB
	Writes *pebble.WriteOptions // for Set
}

// Load implements Store.
func (p Pebble[K, V]) Load(n int) error {
	const batchSize = 1000
	for first := 0; first < n; first += batchSize {
		batch := p.DB.NewBatch()
		for i := first; i < min(first+batchSize, n); i++ {
			k, v := peerKeyAt[K](i), valueAt[V](i, 0)
			if err := batch.Set(bytesOf(&k), bytesOf(&v), nil); err != nil {
				return err
			}
		}
		if err := errors.Join(batch.Commit(pebble.NoSync), batch.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Get implements Store.
func (p Pebble[K, V]) Get(i int) error {
	k := peerKeyAt[K](i)
	v, closer, err := p.DB.Get(bytesOf(&k))
	if err != nil {
		return err
	}
	return errors.Join(check[V](i, v), closer.Close())
}

// Set implements Store.
func (p Pebble[K, V]) Set(i int, version uint64) error {
	k, v := peerKeyAt[K](i), valueAt[V](i, version)
	return p.DB.Set(bytesOf(&k), bytesOf(&v), p.Writes)
}

// Read implements Scanner.
func (p Pebble[K, V]) Read(from, n int) error {
	iterator, err := p.DB.NewIter(nil)
	if err != nil {
		return err
	}
	start := peerKeyAt[K](from)
	iterator.SeekGE(bytesOf(&start))
	for i := from; i < from+n && err == nil; i++ {
		if i > from {
			iterator.Next()
		}
		err = check[V](i, iterator.Value())
	}
	return errors.Join(err, iterator.Close())
}

// Settle implements Store.
func (p Pebble[K, V]) Settle() error {
	defer contender.AwaitCompactions(p.DB)
	return p.DB.Flush()
}

// FileBytes implements Scanner.
func (p Pebble[K, V]) FileBytes() int64 { return int64(p.DB.Metrics().DiskSpaceUsage()) }

// Close implements Store.
func (p Pebble[K, V]) Close() error { return p.DB.Close() }
