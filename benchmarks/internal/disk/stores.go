package disk

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/index"
)

type (
	key   = [16]byte
	value = [104]byte
)

const entryBytes = len(key{}) + len(value{})

func keyAt(i int) (k key) {
	binary.BigEndian.PutUint64(k[:], uint64(i)<<32|keygen.Mix(uint64(i))>>32)
	binary.BigEndian.PutUint64(k[8:], keygen.Mix(^uint64(i)))
	return k
}

// entry returns the ith in key order. Every version of its value starts with its key.
func entry(i int, version uint64) (k key, v value) {
	k, version = keyAt(i), keygen.Mix(version+uint64(i))
	for at := copy(v[:], k[:]); at < len(v); at += 8 {
		binary.LittleEndian.PutUint64(v[at:], version*uint64(at+1))
	}
	return k, v
}

// check reports a value that is not the ith entry's.
func check(i int, v []byte) error {
	if len(v) != len(value{}) || binary.BigEndian.Uint32(v) != uint32(i) {
		return fmt.Errorf("%w: entry %d is missing, or has another's value", measure.ErrDisagree, i)
	}
	return nil
}

// A store holds entries by their number, checks what it reads, and is safe for many goroutines.
type store interface {
	load(n int) error
	get(i int) error
	set(i int, version uint64) error
	read(from, n int) error
	settle() error // finishes the background work
	fileBytes() int64
	Close() error
}

type ours struct{ *index.Map[key, value] }

func (o ours) load(n int) error {
	return o.SetAll(func(yield func(key, value) bool) {
		for i := range n {
			if !yield(entry(i, 0)) {
				return
			}
		}
	})
}

func (o ours) get(i int) error {
	v, found, err := o.TryGet(keyAt(i))
	if err == nil && !found {
		return check(i, nil)
	}
	return errors.Join(err, check(i, v[:]))
}

func (o ours) set(i int, version uint64) error {
	_, _, err := o.TrySet(entry(i, version))
	return err
}

func (o ours) read(from, n int) (err error) {
	i := from
	panicked := index.Try(func() {
		for _, v := range o.From(keyAt(from)).All() {
			err = check(i, v[:])
			i++
			if err != nil || i == from+n {
				return
			}
		}
		err = check(i, nil)
	})
	return errors.Join(panicked, err)
}

func (o ours) settle() error    { return o.SpillErr() }
func (o ours) fileBytes() int64 { return o.Stats().SpillBytes }

type peer struct{ *pebble.DB }

func (p peer) load(n int) error {
	const batchSize = 1000
	for first := 0; first < n; first += batchSize {
		batch := p.NewBatch()
		for i := first; i < min(first+batchSize, n); i++ {
			k, v := entry(i, 0)
			if err := batch.Set(k[:], v[:], nil); err != nil {
				return err
			}
		}
		if err := errors.Join(batch.Commit(pebble.NoSync), batch.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (p peer) get(i int) error {
	k := keyAt(i)
	v, closer, err := p.Get(k[:])
	if err != nil {
		return err
	}
	return errors.Join(check(i, v), closer.Close())
}

func (p peer) set(i int, version uint64) error {
	k, v := entry(i, version)
	return p.Set(k[:], v[:], pebble.NoSync)
}

func (p peer) read(from, n int) error {
	iterator, err := p.NewIter(nil)
	if err != nil {
		return err
	}
	start := keyAt(from)
	iterator.SeekGE(start[:])
	for i := from; i < from+n && err == nil; i++ {
		if i > from {
			iterator.Next()
		}
		err = check(i, iterator.Value())
	}
	return errors.Join(err, iterator.Close())
}

func (p peer) settle() error {
	defer contender.AwaitCompactions(p.DB)
	return p.Flush()
}

func (p peer) fileBytes() int64 { return int64(p.Metrics().DiskSpaceUsage()) }
