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

func openPebble[K any](name Name, keys KeyType[K], config Config) (Store[K], error) {
	disk, err := newOnDisk(keys, config, name)
	if err != nil {
		return nil, err
	}
	options := &pebble.Options{DisableWAL: true, CacheSize: config.Budget, Logger: quietLogger{pebble.DefaultLogger}}
	if name == PebbleCached {
		options.CacheSize = ampleCache
	}
	for i := range options.Levels {
		options.Levels[i].FilterPolicy = bloom.FilterPolicy(bloomBitsPerKey)
	}
	// The others do not compress, and each miss in pebble's cache would pay for it.
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	db, err := pebble.Open(disk.dir, options)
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

func (s *pebbleStore[K]) put(key K, value uint64) {
	s.written = true
	s.keep(s.db.Set(s.encodeKey(key), s.encodeValue(value), pebble.NoSync))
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

func (s *pebbleStore[K]) GetMany(keys []K) measure.Answer { return s.Get(keys) }

func (s *pebbleStore[K]) Set(entries []Entry[K]) {
	for chunk := range slices.Chunk(entries, writesPerBatch) {
		batch := s.db.NewBatch()
		for _, entry := range chunk {
			s.keep(batch.Set(s.encodeKey(entry.Key), s.encodeValue(entry.Value), nil))
		}
		s.commit(batch)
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
		if t.add(iterator.Key(), value); t.text {
			t.readLast()
		}
		if length--; length == 0 {
			break
		}
	}
	return t.answer()
}

func (s *pebbleStore[K]) Mix(ops []Op[K]) (answer measure.Answer) {
	for i := range ops {
		switch op := &ops[i]; op.Kind {
		case OpGet:
			value, found := s.get(op.Key)
			answer = withLookup(answer, value, found)
		case OpSet:
			s.put(op.Key, op.Value)
		case OpAdd:
			old, _ := s.get(op.Key)
			s.put(op.Key, old+op.Value)
		case OpScan:
			answer += s.Seek([]K{op.Key}, int(op.Length))
		}
	}
	return answer
}

func (s *pebbleStore[K]) FileBytes() int64 { return int64(s.db.Metrics().DiskSpaceUsage()) }

func (s *pebbleStore[K]) Settle() error {
	if s.written {
		s.written = false
		s.keep(s.db.Flush())
	}
	for s.db.Metrics().Compact.NumInProgress > 0 {
		time.Sleep(compactionPoll)
	}
	return s.err
}

func (s *pebbleStore[K]) Close() error { return errors.Join(s.db.Close(), os.RemoveAll(s.dir)) }
