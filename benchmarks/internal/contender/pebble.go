package contender

import (
	"errors"
	"math"
	"os"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

const (
	writesPerBatch  = 1000
	compactionPoll  = 2 * time.Millisecond
	bloomBitsPerKey = 10
	// ampleCache holds all of PebbleCached's data, as the page cache holds the map's file. It is allocated as it fills.
	ampleCache = 16 << 30
)

type pebbleStore[K any] struct {
	onDisk[K]
	db      *pebble.DB
	value   []byte // reused by encodeValue
	written bool   // since the last Settle
}

// quietLogger keeps pebble's routine messages out of the report.
type quietLogger struct{ pebble.Logger }

func (quietLogger) Infof(string, ...any) {}

// PebbleOptions are those of every comparison: a Bloom filter, and no log.
func PebbleOptions(cacheBytes int64) *pebble.Options {
	options := &pebble.Options{DisableWAL: true, CacheSize: cacheBytes, Logger: quietLogger{pebble.DefaultLogger}}
	for i := range options.Levels {
		options.Levels[i].FilterPolicy = bloom.FilterPolicy(bloomBitsPerKey)
	}
	// The others do not compress, and each miss in pebble's cache would pay for it.
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	return options
}

// AwaitCompactions returns once db has none running.
func AwaitCompactions(db *pebble.DB) {
	for db.Metrics().Compact.NumInProgress > 0 {
		time.Sleep(compactionPoll)
	}
}

func openPebble[K any](name Name, keys KeyType[K], config Config) (Store[K], error) {
	disk, err := newOnDisk(keys, config, name)
	if err != nil {
		return nil, err
	}
	cacheBytes := config.Budget
	if name == PebbleCached {
		cacheBytes = ampleCache
	}
	db, err := pebble.Open(disk.dir, PebbleOptions(cacheBytes))
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(disk.dir))
	}
	return &pebbleStore[K]{onDisk: disk, db: db}, nil
}

func (s *pebbleStore[K]) encodeValue(value uint64) []byte {
	s.value = appendValue(s.value[:0], value)
	return s.value
}

func (s *pebbleStore[K]) get(key K) (value uint64, found bool) {
	encoded, closer, err := s.db.Get(s.encodeKey(key))
	if err == nil {
		value, found = decodeValue(encoded)
		s.keep(closer.Close())
	} else if !errors.Is(err, pebble.ErrNotFound) {
		s.keep(err)
	}
	return value, found
}

func (s *pebbleStore[K]) commit(batch *pebble.Batch) {
	s.written = true
	s.keep(batch.Commit(pebble.NoSync))
	s.keep(batch.Close())
}

func (s *pebbleStore[K]) Get(keys []K) (answer measure.Answer) {
	for _, key := range keys {
		value, found := s.get(key)
		answer = withLookup(answer, value, found)
	}
	return answer
}

func (s *pebbleStore[K]) Set(entries []Entry[K]) {
	for chunk := range slices.Chunk(entries, writesPerBatch) {
		batch := s.db.NewBatch()
		for _, entry := range chunk {
			s.keep(batch.Set(s.encodeKey(entry.Key), s.encodeValue(entry.Value), nil))
		}
		s.commit(batch)
	}
}

func (s *pebbleStore[K]) Add(entries []Entry[K]) {
	s.written = true
	for _, entry := range entries {
		old, _ := s.get(entry.Key)
		s.keep(s.db.Set(s.encodeKey(entry.Key), s.encodeValue(old+entry.Value), pebble.NoSync))
	}
}

func (s *pebbleStore[K]) Load(entries []Entry[K]) { s.Set(entries) }

func (s *pebbleStore[K]) Delete(keys []K) {
	for chunk := range slices.Chunk(keys, writesPerBatch) {
		batch := s.db.NewBatch()
		for _, key := range chunk {
			s.keep(batch.Delete(s.encodeKey(key), nil))
		}
		s.commit(batch)
	}
}

func (s *pebbleStore[K]) iterate(use func(*pebble.Iterator)) {
	iterator, err := s.db.NewIter(nil)
	if err == nil {
		use(iterator)
		err = iterator.Close()
	}
	s.keep(err)
}

func (s *pebbleStore[K]) Scan() (answer measure.Answer) {
	s.iterate(func(iterator *pebble.Iterator) { answer = s.read(iterator, []byte{}, math.MaxInt) })
	return answer
}

func (s *pebbleStore[K]) Seek(starts []K, length int) (answer measure.Answer) {
	s.iterate(func(iterator *pebble.Iterator) {
		for _, start := range starts {
			answer += s.read(iterator, s.encodeKey(start), length)
		}
	})
	return answer
}

func (s *pebbleStore[K]) read(iterator *pebble.Iterator, start []byte, length int) measure.Answer {
	t := s.newTally()
	for valid := iterator.SeekGE(start); valid; valid = iterator.Next() {
		value, _ := decodeValue(iterator.Value())
		t.add(iterator.Key(), value)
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

func (s *pebbleStore[K]) Settle() error {
	if s.written {
		s.written = false
		s.keep(s.db.Flush())
	}
	AwaitCompactions(s.db)
	return s.err
}

func (s *pebbleStore[K]) Close() error { return errors.Join(s.db.Close(), os.RemoveAll(s.dir)) }
