package durable

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"go.etcd.io/bbolt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/numbered"
	"github.com/fpbtree/fpbtree/index"
)

// Besides the usual contenders. Any name that open does not know is a map in a file.
const (
	bboltBatch  contender.Name = "bbolt-batch" // bbolt's database, written with Batch
	noFile      contender.Name = "no-file"     // a map with the budget, from index.Open
	reopened    contender.Name = "reopened"
	neverClosed contender.Name = "never-closed"
	thinned     contender.Name = "thinned"
	freshCopy   contender.Name = "fresh-copy"
	watched     contender.Name = "watched" // for its memory
)

// A durability is the map's SyncInterval. Pebble has no interval, and gets NoSync for any.
type durability time.Duration

const (
	everyWrite  durability = 0
	everySecond            = durability(time.Second)
)

const manyWriters = 32

func (b *bench[K, V]) dir(who contender.Name) string { return filepath.Join(b.Dir, string(who)) }

// warm puts a store's files in the page cache, as those of the map without a file are.
func (b *bench[K, V]) warm(who contender.Name) error {
	if who == bboltBatch {
		who = contender.Bbolt
	}
	return machine.Warm(b.dir(who))
}

func (b *bench[K, V]) openMap(who contender.Name, d durability) (numbered.Map[K, V], error) {
	if err := os.MkdirAll(b.dir(who), 0o700); err != nil {
		return numbered.Map[K, V]{}, err
	}
	options := index.Options[K, V]{MemoryBudget: b.Budget, Concurrent: true, SyncInterval: time.Duration(d)}
	m, err := index.OpenFile(filepath.Join(b.dir(who), "map"), options)
	return numbered.Map[K, V]{Map: m}, err
}

func (b *bench[K, V]) open(who contender.Name, d durability) (numbered.Store, error) {
	switch who {
	case noFile:
		m, err := index.Open(index.Options[K, V]{MemoryBudget: b.Budget, Concurrent: true, SpillDir: b.dir(who)})
		return numbered.Map[K, V]{Map: m}, err
	case contender.Pebble:
		options := contender.PebbleOptions(b.Budget)
		options.DisableWAL = false
		db, err := pebble.Open(b.dir(who), options)
		return numbered.Pebble[K, V]{DB: db, Writes: &pebble.WriteOptions{Sync: d == everyWrite}}, err
	case contender.Bbolt:
		if err := os.MkdirAll(b.dir(who), 0o700); err != nil {
			return nil, err
		}
		// Without a free list in the file bbolt writes faster, but reads every page to open.
		options := &bbolt.Options{NoFreelistSync: b.workload != "open", FreelistType: bbolt.FreelistMapType}
		db, err := bbolt.Open(filepath.Join(b.dir(who), "db"), 0o600, options)
		if err == nil {
			db.MaxBatchSize = manyWriters // a batch starts once all have joined, and does not wait out the delay
		}
		return numbered.Bbolt[K, V]{DB: db}, err
	}
	return b.openMap(who, d)
}

// openLoaded opens a store, and loads it unless an earlier workload has.
func (b *bench[K, V]) openLoaded(who contender.Name, d durability) (numbered.Store, error) {
	_, missing := os.Stat(b.dir(who))
	s, err := b.open(who, d)
	if err != nil || missing == nil {
		return s, err
	}
	b.runner.Progress.Show("%s: loading %s", b.workload, who)
	if err := errors.Join(s.Load(b.Entries), s.Settle(), b.ctx.Err()); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// loadAndClose leaves the stores' files ready to be opened.
func (b *bench[K, V]) loadAndClose(names ...contender.Name) error {
	return b.withStores(names, everySecond, func(map[contender.Name]numbered.Store) error { return nil })
}

// withStores keeps loaded stores open while use runs.
func (b *bench[K, V]) withStores(names []contender.Name, d durability, use func(map[contender.Name]numbered.Store) error) (err error) {
	stores := map[contender.Name]numbered.Store{}
	for _, who := range names {
		if who == bboltBatch {
			stores[who] = numbered.Bbolt[K, V]{DB: stores[contender.Bbolt].(numbered.Bbolt[K, V]).DB, Batched: true}
			continue
		}
		if stores[who], err = b.openLoaded(who, d); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, stores[who].Close()) }()
	}
	return use(stores)
}

// remove deletes the files of stores that only one workload needs.
func (b *bench[K, V]) remove(err *error, names ...contender.Name) {
	for _, who := range names {
		*err = errors.Join(*err, os.RemoveAll(b.dir(who)))
	}
}
