package numbered

import (
	"go.etcd.io/bbolt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
)

var bucketName = []byte("entries")

// Bbolt is a bbolt database as a Store.
type Bbolt[K Key, V Value] struct {
	DB      *bbolt.DB
	Batched bool // Sets that wait together share a transaction
}

func (Bbolt[K, V]) put(bucket *bbolt.Bucket, i int, version uint64) error {
	k, v := peerKeyAt[K](i), valueAt[V](i, version)
	return bucket.Put(bytesOf(&k), bytesOf(&v))
}

// Load implements Store.
func (b Bbolt[K, V]) Load(n int) (err error) {
	for first := 0; first < n && err == nil; first += contender.AscendingWritesPerTx {
		err = b.DB.Update(func(tx *bbolt.Tx) error {
			bucket, err := tx.CreateBucketIfNotExists(bucketName)
			for i := first; i < min(first+contender.AscendingWritesPerTx, n) && err == nil; i++ {
				bucket.FillPercent = 1
				err = b.put(bucket, i, 0)
			}
			return err
		})
	}
	return err
}

// Get implements Store.
func (b Bbolt[K, V]) Get(i int) error {
	k := peerKeyAt[K](i)
	return b.DB.View(func(tx *bbolt.Tx) error { return check[V](i, tx.Bucket(bucketName).Get(bytesOf(&k))) })
}

// Set implements Store.
func (b Bbolt[K, V]) Set(i int, version uint64) error {
	write := func(tx *bbolt.Tx) error { return b.put(tx.Bucket(bucketName), i, version) }
	if b.Batched {
		return b.DB.Batch(write)
	}
	return b.DB.Update(write)
}

// Settle implements Store.
func (Bbolt[K, V]) Settle() error { return nil }

// Close implements Store.
func (b Bbolt[K, V]) Close() error { return b.DB.Close() }
