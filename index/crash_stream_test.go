package index

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs/vfstest"
)

const crashPath = "map"

// digest stands for a whole state of a map.
type digest uint64

var digestSeed = maphash.MakeSeed()

func digestOf[K, V comparable](entries func(func(K, V) bool)) (d digest) {
	for k, v := range entries {
		d += digest(maphash.Comparable(digestSeed, pair[K, V]{k, v}))
	}
	return d
}

// history is the states that a map has had, or may be about to have. A crash must leave one, from the promised one on.
type history struct {
	sync.Mutex
	states   []digest
	promised int
}

func (h *history) add(d digest) {
	h.Lock()
	defer h.Unlock()
	h.states = append(h.states, d)
}

// promise says that the last state is durable.
func (h *history) promise() {
	h.Lock()
	defer h.Unlock()
	h.promised = len(h.states) - 1
}

// around runs crash, and returns the states that it may leave.
func (h *history) around(crash func()) []digest {
	h.Lock()
	defer h.Unlock()
	crash()
	return slices.Clone(h.states[h.promised:])
}

// crashSubject is a stream of writes, whatever its types.
type crashSubject interface {
	// run opens the map on a disk, makes that many calls with a few reopenings, and closes it.
	// A failure that the disk causes is no error, but a wrong answer is.
	run(disk **vfstest.Disk, h *history, seed uint64, calls int) error
	// read opens a map, checks it, and returns its state.
	read(disk *vfstest.Disk) (digest, error)
}

var crashSubjects = map[string]crashSubject{
	"words": crashStream[int32, [7]uint64]{
		key:   func(n int) int32 { return int32(n - 500) },
		value: func(n uint64) [7]uint64 { return [7]uint64{n, 6: n} },
	},
	"text":              crashStream[string, string]{key: crashText, value: crashValue},
	"text, by interval": crashStream[string, string]{key: crashText, value: crashValue, interval: time.Hour},
}

func crashText(n int) string { return fmt.Sprintf("%04d%s", n, strings.Repeat("k", n%11/10*300)) }

func crashValue(n uint64) string {
	return strings.Repeat(fmt.Sprintf("%04d", n%10_000), []int{0, 1, 5, 5, 20, 20, 30, 100, 100, 1200}[n>>32%10])
}

type crashStream[K cmp.Ordered, V comparable] struct {
	key      func(n int) K
	value    func(n uint64) V
	interval time.Duration
}

// options give the map tiny groups and a tiny budget.
func (s crashStream[K, V]) options() Options[K, V] {
	opts := Options[K, V]{MemoryBudget: 512 << 10, Tuning: Tuning{NodeLines: 16, GroupBytes: 4096}, Concurrent: s.interval > 0}
	if os.Getpagesize() == 4096 {
		opts.MemoryBudget = 64 << 10
	}
	return opts
}

// open has the map take a checkpoint every few calls.
func (s crashStream[K, V]) open(disk *vfstest.Disk) (*Map[K, V], error) {
	opts := s.options()
	return openFile(disk, crashPath, &opts, mapfile.Config{Interval: s.interval, Eagerness: 100})
}

func (s crashStream[K, V]) read(disk *vfstest.Disk) (d digest, err error) {
	m, err := s.open(disk)
	if err != nil {
		return 0, err
	}
	err = errors.Join(m.Check(), Try(func() { d = digestOf(m.All()) }))
	return d, errors.Join(err, m.Close())
}

// crashRun is a stream under way.
type crashRun[K cmp.Ordered, V comparable] struct {
	crashStream[K, V]
	*history
	r     *rand.Rand
	m     *Map[K, V]
	model map[K]V
	clone *Map[K, V]
}

func (s crashStream[K, V]) run(disk **vfstest.Disk, h *history, seed uint64, calls int) (err error) {
	c := crashRun[K, V]{crashStream: s, history: h, r: rand.New(rand.NewPCG(seed, 1))}
	defer c.close(disk, false)
	for i := range calls {
		if c.m == nil {
			err = c.reopen(*disk)
		} else {
			err = c.call()
		}
		if err != nil {
			return fmt.Errorf("call %d: %w", i, err)
		}
		if c.m != nil && (i%(calls/4) == calls/8 || c.m.SpillErr() != nil && c.r.IntN(4) == 0) {
			c.close(disk, i/(calls/4) != 1)
		}
	}
	return nil
}

// close closes the map, after moving on to what a kill would have left, if asked.
func (c *crashRun[K, V]) close(disk **vfstest.Disk, kill bool) {
	if c.m == nil {
		return
	}
	if kill {
		c.around(func() {
			killed := (*disk).Kill()
			killed.Hook = (*disk).Hook
			*disk = killed
		})
	}
	if c.m.Close() == nil && !kill {
		c.promise()
	}
	if c.clone != nil {
		_ = c.clone.Close()
	}
	c.m, c.clone = nil, nil
}

func (c *crashRun[K, V]) reopen(disk *vfstest.Disk) (err error) {
	c.m, err = c.open(disk)
	if err != nil {
		return unlessInjected(err)
	}
	if err := Try(func() { c.model = maps.Collect(c.m.All()) }); err != nil {
		_ = c.m.Close() // which promises nothing, since the state that it was opened in is unknown
		c.m = nil
		return unlessInjected(err)
	}
	if !slices.Contains(c.around(func() {}), digestOf(maps.All(c.model))) {
		return errors.New("reopening has lost a write")
	}
	c.add(digestOf(maps.All(c.model)))
	c.promise()
	return nil
}

func unlessInjected(err error) error {
	if errors.Is(err, errInjected) || errors.Is(err, ErrSpillFull) { // of which the tiny budget may be the cause too
		return nil
	}
	return err
}

func (c *crashRun[K, V]) anyKey() K   { return c.key(c.r.IntN(1000)) }
func (c *crashRun[K, V]) anyValue() V { return c.value(c.r.Uint64()) }

func (c *crashRun[K, V]) anyEntries(most int) map[K]V {
	entries := map[K]V{}
	for range 1 + c.r.IntN(most) {
		entries[c.anyKey()] = c.anyValue()
	}
	return entries
}

// call makes one, of any kind, on the model and then on the map.
func (c *crashRun[K, V]) call() error {
	next := maps.Clone(c.model)
	write, durable := c.choose(next)
	c.add(digestOf(maps.All(next)))
	var err error
	if panicked := Try(func() { err = write() }); panicked != nil {
		err = panicked
	}
	if err == nil {
		c.model = next
		if durable {
			c.promise()
		}
		return nil
	}
	if errors.Is(err, errRolledBack) {
		return nil
	}
	// Only a failed sync may leave its call's change.
	var now map[K]V
	if Try(func() { now = maps.Collect(c.m.All()) }) == nil && !maps.Equal(now, c.model) && c.m.SpillErr() == nil {
		return fmt.Errorf("a call has changed the map, and failed with %v", err) //nolint:errorlint // it must not pass for injected
	}
	c.add(digestOf(maps.All(c.model)))
	return unlessInjected(err)
}

var errRolledBack = errors.New("rolled back")

// choose makes a change to next, and returns the call that makes it to the map, and whether that syncs.
func (c *crashRun[K, V]) choose(next map[K]V) (write func() error, durable bool) {
	m, k, v := c.m, c.anyKey(), c.anyValue()
	sorted, eachSyncs := slices.Sorted(maps.Keys(next)), c.interval == 0
	switch kind := c.r.IntN(40); {
	case kind < 8:
		next[k] = v
		return func() error { m.Set(k, v); return nil }, eachSyncs
	case kind < 12 && len(sorted) > 0:
		k = sorted[c.r.IntN(len(sorted))]
		delete(next, k)
		if kind == 8 {
			return func() error { return m.TryUpdate(k, func(V, bool) (V, bool) { return v, false }) }, eachSyncs
		}
		return func() error { m.Delete(k); return nil }, eachSyncs
	case kind < 14:
		next[k] = v
		return func() error { return m.TryUpdate(k, func(V, bool) (V, bool) { return v, true }) }, eachSyncs
	case kind == 14 && len(sorted) > 0:
		delete(next, sorted[0])
		return func() error { m.PopMin(); return nil }, eachSyncs
	case kind == 15 && len(sorted) > 0:
		delete(next, sorted[len(sorted)-1])
		return func() error { m.PopMax(); return nil }, eachSyncs
	case kind == 16:
		last := c.anyKey()
		maps.DeleteFunc(next, func(key K, _ V) bool { return key > k && key <= last })
		return func() error { m.Above(k).To(last).Clear(); return nil }, eachSyncs
	case kind == 17:
		return c.load(next), true
	case kind == 18:
		added := c.anyEntries(20)
		maps.Copy(next, added)
		return func() error {
			text, _ := json.Marshal(added)
			return m.UnmarshalJSON(text)
		}, true
	case kind < 21:
		return m.Sync, true
	case kind < 24:
		return c.writeToClone, false
	case kind < 30:
		return c.setAll(next), eachSyncs
	default:
		return c.transact(next, kind == 30), eachSyncs
	}
}

func (c *crashRun[K, V]) load(next map[K]V) func() error {
	clear(next)
	maps.Copy(next, c.anyEntries(400))
	var saved bytes.Buffer
	from := New[K, V]()
	err := from.SetAll(maps.All(next))
	if err == nil {
		_, err = from.WriteTo(&saved)
	}
	return func() error { return cmp.Or(err, c.m.UnmarshalBinary(saved.Bytes())) }
}

func (c *crashRun[K, V]) writeToClone() error {
	if c.clone != nil {
		_ = c.clone.Close()
	}
	c.clone = c.m.Clone()
	for range 20 {
		c.clone.Set(c.anyKey(), c.anyValue())
	}
	return nil
}

// setAll is a call for each entry, as far as a crash is concerned.
func (c *crashRun[K, V]) setAll(next map[K]V) func() error {
	added := c.anyEntries(100)
	maps.Copy(next, added)
	return func() error {
		return c.m.SetAll(func(yield func(K, V) bool) {
			step := maps.Clone(c.model)
			for _, k := range slices.Sorted(maps.Keys(added)) {
				step[k] = added[k]
				c.add(digestOf(maps.All(step)))
				if !yield(k, added[k]) {
					return
				}
				c.model[k] = added[k]
			}
		})
	}
}

func (c *crashRun[K, V]) transact(next map[K]V, rollsBack bool) func() error {
	added, removed := c.anyEntries(60), c.anyEntries(30)
	if !rollsBack {
		maps.Copy(next, added)
		maps.DeleteFunc(next, func(k K, _ V) bool { _, ok := removed[k]; return ok })
	}
	return func() error {
		return c.m.Transact(func(tx *Tx[K, V]) error {
			for _, k := range slices.Sorted(maps.Keys(added)) {
				tx.Set(k, added[k])
			}
			for _, k := range slices.Sorted(maps.Keys(removed)) {
				tx.Delete(k)
			}
			if rollsBack {
				return errRolledBack
			}
			return nil
		})
	}
}
