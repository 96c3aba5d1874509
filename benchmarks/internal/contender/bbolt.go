package contender

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

// Writes in each of bbolt's transactions. It splits pages only on commit, so a
// much longer transaction of random writes is slower, not faster.
const (
	AscendingWritesPerTx = 100_000
	RandomWritesPerTx    = 8_000
)

// smallTx is how many times smaller BboltSmall's transactions are. A transaction
// holds every page that it writes in memory.
const smallTx = 16

var bucketName = []byte("entries")

type bboltStore[K any] struct {
	onDisk[K]
	db     *bbolt.DB
	shrink int    // divides the writes in a transaction
	values []byte // bbolt refers to a transaction's values until it commits
}

func openBbolt[K any](name Name, keys KeyType[K], config Config) (Store[K], error) {
	disk, err := newOnDisk(keys, config, name)
	if err != nil {
		return nil, err
	}
	db, err := bbolt.Open(filepath.Join(disk.dir, "db"), 0o600, &bbolt.Options{
		NoSync: true, NoGrowSync: true, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType,
	})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(disk.dir))
	}
	s := &bboltStore[K]{onDisk: disk, db: db, shrink: 1}
	if name == BboltSmall {
		s.shrink = smallTx
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucket(bucketName)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *bboltStore[K]) view(read func(*bbolt.Bucket)) {
	s.keep(s.db.View(func(tx *bbolt.Tx) error {
		read(tx.Bucket(bucketName))
		return nil
	}))
}

func (s *bboltStore[K]) update(write func(*bbolt.Bucket)) {
	s.values = s.values[:0]
	s.keep(s.db.Update(func(tx *bbolt.Tx) error {
		write(tx.Bucket(bucketName))
		return nil
	}))
}

func (s *bboltStore[K]) put(bucket *bbolt.Bucket, key K, value uint64) {
	s.values = appendValue(s.values, value)
	s.keep(bucket.Put(s.encodeKey(key), s.values[len(s.values)-valueBytes:]))
}

func (s *bboltStore[K]) Get(keys []K) (answer measure.Answer) {
	s.view(func(bucket *bbolt.Bucket) {
		for _, key := range keys {
			value, found := decodeValue(bucket.Get(s.encodeKey(key)))
			answer = withLookup(answer, value, found)
		}
	})
	return answer
}

func (s *bboltStore[K]) Set(entries []Entry[K]) {
	s.putAll(entries, RandomWritesPerTx, bbolt.DefaultFillPercent)
}

func (s *bboltStore[K]) Load(entries []Entry[K]) { s.putAll(entries, AscendingWritesPerTx, 1) }

func (s *bboltStore[K]) putAll(entries []Entry[K], perTx int, fill float64) {
	for batch := range slices.Chunk(entries, perTx/s.shrink) {
		s.update(func(bucket *bbolt.Bucket) {
			bucket.FillPercent = fill
			for _, entry := range batch {
				s.put(bucket, entry.Key, entry.Value)
			}
		})
	}
}

func (s *bboltStore[K]) Delete(keys []K) {
	for batch := range slices.Chunk(keys, RandomWritesPerTx/s.shrink) {
		s.update(func(bucket *bbolt.Bucket) {
			for _, key := range batch {
				s.keep(bucket.Delete(s.encodeKey(key)))
			}
		})
	}
}

func (s *bboltStore[K]) Scan() (answer measure.Answer) {
	s.view(func(bucket *bbolt.Bucket) { answer = s.read(bucket.Cursor(), nil, math.MaxInt) })
	return answer
}

func (s *bboltStore[K]) Seek(starts []K, length int) (answer measure.Answer) {
	s.view(func(bucket *bbolt.Bucket) {
		cursor := bucket.Cursor()
		for _, start := range starts {
			answer += s.read(cursor, s.encodeKey(start), length)
		}
	})
	return answer
}

func (s *bboltStore[K]) read(cursor *bbolt.Cursor, start []byte, length int) measure.Answer {
	t := s.newTally()
	for key, encoded := cursor.Seek(start); key != nil; key, encoded = cursor.Next() {
		value, _ := decodeValue(encoded)
		t.add(key, value)
		if t.text {
			t.readLast()
		}
		length--
		if length == 0 {
			break
		}
	}
	return t.answer()
}

func (s *bboltStore[K]) Settle() error { return s.err }

func (s *bboltStore[K]) Close() error { return errors.Join(s.db.Close(), os.RemoveAll(s.dir)) }
