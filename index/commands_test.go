package index

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs"
)

const (
	keySpace  = 1 << 14
	maxClones = 4
)

// command is one step of a model test: what to do, about how often, and a seed for the rest.
type command struct {
	Kind, Size uint8
	Seed       uint16
}

// runCommands runs commands over a map and the clones that they make of it.
func runCommands[K, V any](t require.TestingT, dom domain[K, V], opts Options[K, V], commands []command) {
	m, err := dom.open(opts)
	require.NoError(t, err)
	family := []*modelled[K, V]{{domain: dom, t: t, m: m}}
	defer func() {
		for _, d := range family {
			require.NoError(t, d.m.Close())
		}
	}()
	first := family[0]
	actions := actionsOf[K, V]()
	for i, c := range commands {
		r := rand.New(rand.NewPCG(uint64(c.Seed), uint64(i)))
		which := r.IntN(len(family))
		d := family[which]
		switch kind := int(c.Kind) % (len(actions) + 1); {
		case kind < len(actions):
			actions[kind](d, r, 1+int(c.Size)*r.IntN(8))
		case len(family) == maxClones:
			require.NoError(t, d.m.Close())
			family = slices.Delete(family, which, which+1)
			continue
		default:
			family = append(family, &modelled[K, V]{dom, t, d.m.Clone(), slices.Clone(d.model)})
		}
		if i%3 == 0 {
			require.NoError(t, d.m.Check())
		}
	}
	for _, d := range family {
		d.verify()
	}
	if opts.SyncInterval > 0 {
		for _, d := range family {
			require.NoError(t, d.m.Close())
		}
		first.m, err = dom.open(opts)
		require.NoError(t, err)
		family = append(family, first)
		first.verify()
		require.NoError(t, os.Remove(modelPath(opts)))
	}
}

func modelPath[K, V any](opts Options[K, V]) string { return filepath.Join(opts.SpillDir, "map") }

func (d domain[K, V]) open(opts Options[K, V]) (*Map[K, V], error) {
	if d.byComparator {
		return OpenFunc(d.compare, opts)
	}
	if opts.SyncInterval > 0 {
		return openFile(vfs.OS, modelPath(opts), &opts, mapfile.Config{Interval: opts.SyncInterval, Eagerness: 4})
	}
	return open(&opts, nil) // which allows budgets small enough to spill at once
}

func actionsOf[K, V any]() []func(*modelled[K, V], *rand.Rand, int) {
	type d = modelled[K, V]
	return []func(*d, *rand.Rand, int){
		(*d).setRandom, (*d).setRandom, (*d).setRun, (*d).setRun, (*d).load, (*d).deleteRandom, (*d).deleteRun,
		(*d).update, (*d).pop, (*d).lookUp, (*d).lookUpMany, (*d).readSpan, (*d).clearSpan, (*d).walkCursor, (*d).writeInLoop,
		(*d).scatter, (*d).setStreams, (*d).saveAndLoad, (*d).transact,
	}
}

func (d *modelled[K, V]) setRandom(r *rand.Rand, n int) {
	for range n {
		d.set(d.key(r.Uint32N(keySpace)), d.value(r.Uint32()))
	}
}

// scatter writes all over the map, as few times in a row to one group as it
// can, so that under a budget the writes are left pending.
func (d *modelled[K, V]) scatter(r *rand.Rand, n int) {
	for range n {
		if k := d.anyKey(r); r.IntN(3) == 0 {
			d.delete(k)
		} else {
			d.set(k, d.value(r.Uint32()))
		}
	}
	d.lookUp(r, 80)
	d.readSpan(r, 0)
}

// transact makes a few calls, and half of the time takes them back.
func (d *modelled[K, V]) transact(r *rand.Rand, n int) {
	before, rollsBack := slices.Clone(d.model), r.IntN(2) == 0
	err := d.m.Transact(func(tx *Tx[K, V]) error {
		for range min(n, 200) {
			k := d.anyKey(r)
			i, found := d.rank(k)
			switch v := d.value(r.Uint32()); r.IntN(3) {
			case 0:
				got, ok := tx.Get(k)
				d.expectValue(i, found, got, ok)
			case 1:
				old, ok := tx.Set(k, v)
				d.expectValue(i, found, old, ok)
				d.modelSet(k, v)
			default:
				old, ok := tx.Delete(k)
				d.expectValue(i, found, old, ok)
				if found {
					d.model = slices.Delete(d.model, i, i+1)
				}
			}
		}
		if rollsBack {
			return errRolledBack
		}
		return nil
	})
	if err != nil {
		d.model = before
		if !errors.Is(err, errRolledBack) { // the smallest budgets hold only so much
			require.ErrorContains(d.t, err, "tables fill MemoryBudget")
		}
	}
	d.verify()
}

func (d *modelled[K, V]) saveAndLoad(r *rand.Rand, _ int) {
	saved, err := d.m.MarshalBinary()
	require.NoError(d.t, err)
	if r.IntN(3) > 0 { // which keeps the shapes that other commands have made
		return
	}
	d.m.Set(d.anyKey(r), d.value(0))
	if err := d.m.UnmarshalBinary(saved); err != nil { // the smallest budgets hold only so much
		require.ErrorContains(d.t, err, "tables fill MemoryBudget")
		d.model = d.model[:0]
		d.m.Clear()
	}
	d.verify()
}

func (d *modelled[K, V]) sortedRun(r *rand.Rand, n int) []K {
	keys, first := make([]K, n), r.Uint32N(keySpace)
	for i := range keys {
		keys[i] = d.key((first + uint32(i)) % keySpace)
	}
	slices.SortFunc(keys, d.compare)
	return keys
}

func (d *modelled[K, V]) setRun(r *rand.Rand, n int) {
	keys := d.sortedRun(r, n)
	if r.IntN(2) == 0 {
		slices.Reverse(keys)
	}
	for _, k := range keys {
		d.set(k, d.value(r.Uint32()))
	}
}

// setStreams sets a few runs of keys in turn, each ascending or descending.
func (d *modelled[K, V]) setStreams(r *rand.Rand, n int) {
	streams := make([][]K, 2+r.IntN(3))
	for i := range streams {
		streams[i] = d.sortedRun(r, n/2+1)
		if r.IntN(3) == 0 {
			slices.Reverse(streams[i])
		}
	}
	for i := range streams[0] {
		for _, keys := range streams {
			d.set(keys[i], d.value(r.Uint32()))
		}
	}
}

func (d *modelled[K, V]) load(r *rand.Rand, n int) {
	err := d.m.SetAll(func(yield func(K, V) bool) {
		for _, k := range d.sortedRun(r, n) {
			v := d.value(r.Uint32())
			if !yield(k, v) {
				return
			}
			d.modelSet(k, v)
			if r.IntN(200) == 0 {
				d.delete(d.anyKey(r))
				require.Equal(d.t, len(d.model), d.m.Len())
			}
		}
	})
	if err != nil { // the smallest budgets hold only so much
		require.ErrorIs(d.t, err, ErrSpillFull)
		require.ErrorContains(d.t, err, "tables fill MemoryBudget")
	}
}

func (d *modelled[K, V]) deleteRandom(r *rand.Rand, n int) {
	for range 2 * n {
		d.delete(d.anyKey(r))
	}
}

func (d *modelled[K, V]) deleteRun(r *rand.Rand, n int) {
	for i := r.IntN(len(d.model) + 1); n > 0 && i < len(d.model); n-- {
		d.delete(d.model[i].key)
		i += r.IntN(8) / 7
	}
}

func (d *modelled[K, V]) update(r *rand.Rand, n int) {
	for range n/4 + 1 {
		k, v, keep, calls := d.anyKey(r), d.value(r.Uint32()), r.IntN(3) > 0, 0
		i, found := d.rank(k)
		d.m.Update(k, func(old V, ok bool) (V, bool) {
			calls++
			d.expectValue(i, found, old, ok)
			return v, keep
		})
		require.Equal(d.t, 1, calls)
		if keep {
			d.modelSet(k, v)
		} else if found {
			d.model = slices.Delete(d.model, i, i+1)
		}
	}
}

func (d *modelled[K, V]) pop(r *rand.Rand, n int) {
	fromTop := r.IntN(2) == 0
	for range n/4 + 1 {
		size := len(d.model)
		if fromTop {
			d.expectEntry(size-1, 0, size)(d.m.PopMax())
			d.model = d.model[:max(size-1, 0)]
		} else {
			d.expectEntry(0, 0, size)(d.m.PopMin())
			d.model = d.model[min(size, 1):]
		}
		d.expectEntry(len(d.model)-1, 0, len(d.model))(d.m.Max())
	}
}

func (d *modelled[K, V]) lookUp(r *rand.Rand, n int) {
	for range n/8 + 1 {
		k := d.anyKey(r)
		i, found := d.rank(k)
		v, ok := d.m.Get(k)
		d.expectValue(i, found, v, ok)
		v, ok, err := d.m.TryGet(k)
		require.NoError(d.t, err)
		d.expectValue(i, found, v, ok)
		rank, ok := d.m.Rank(k)
		require.True(d.t, rank == i && ok == found && d.m.Contains(k) == found)
		d.expectEntry(i, 0, len(d.model))(d.m.Ceiling(k))
		d.expectEntry(d.rankAfter(k)-1, 0, len(d.model))(d.m.Floor(k))
		require.Equal(d.t, d.m.Stats().Height, d.m.Explain(k).Nodes)
	}
}

func (d *modelled[K, V]) lookUpMany(r *rand.Rand, n int) {
	keys, values, found := make([]K, n/4), make([]V, n/4), make([]bool, n/4)
	for i := range keys {
		keys[i], values[i] = d.anyKey(r), d.value(1)
	}
	present := d.m.GetMany(keys, values, found)
	require.Equal(d.t, present, d.m.GetMany(keys, nil, nil))
	for j, k := range keys {
		i, want := d.rank(k)
		d.expectValue(i, want, values[j], found[j])
		if want {
			present--
		}
	}
	require.Zero(d.t, present)
}

func (d *modelled[K, V]) readSpan(r *rand.Rand, _ int) {
	s, from, to := d.anySpan(r)
	require.Equal(d.t, to-from, s.Len())
	d.expectEntry(from, from, to)(s.Min())
	d.expectEntry(to-1, from, to)(s.Max())
	for _, i := range []int{-1, 0, r.IntN(to - from + 1), to - from - 1, to - from} {
		d.expectEntry(from+i, from, to)(s.Nth(i))
	}
	d.expectWalk(s.All(), from, to, 1)
	d.expectWalk(s.Backward(), from, to, -1)
	keys, values := slices.Collect(s.Keys()), slices.Collect(s.Values())
	require.Len(d.t, keys, to-from)
	require.Len(d.t, values, to-from)
	for i := range keys {
		d.expectEntry(from+i, from, to)(keys[i], values[i], true)
	}
}

func (d *modelled[K, V]) clearSpan(r *rand.Rand, n int) {
	s, from, to := d.anySpan(r)
	if from+n < to && r.IntN(4) > 0 {
		s, to = s.Below(d.model[from+n].key), from+n
	}
	require.Equal(d.t, to-from, s.Clear())
	d.model = slices.Delete(d.model, from, to)
}

func (d *modelled[K, V]) walkCursor(r *rand.Rand, n int) {
	var (
		c              = d.m.Cursor()
		last           = d.key(0)
		standing       bool
		ranOff, stride int
	)
	for range n {
		if stride == 0 || r.IntN(10) == 0 {
			stride = r.IntN(2)*2 - 1
		}
		var (
			want int
			ok   bool
		)
		switch before, _ := d.rank(last); {
		case r.IntN(30) == 0:
			k := d.anyKey(r)
			want, _ = d.rank(k)
			ok, stride = c.Seek(k), 1
		case stride > 0 && standing:
			want, ok = d.rankAfter(last), c.Next()
		case stride < 0 && standing:
			want, ok = before-1, c.Prev()
		case stride > 0:
			want, ok = 0, c.Next()
			if ranOff > 0 {
				want = -1
			}
		default:
			want, ok = len(d.model)-1, c.Prev()
			if ranOff < 0 {
				want = -1
			}
		}
		require.NoError(d.t, c.Err())
		d.expectEntry(want, 0, len(d.model))(c.Key(), c.Value(), ok)
		standing, ranOff = ok, stride
		if ok {
			last = c.Key()
		}
		d.writeNear(r, want)
	}
}

// writeNear sometimes changes the map about a rank.
func (d *modelled[K, V]) writeNear(r *rand.Rand, rank int) {
	rank += r.IntN(5) - 2
	switch choice := r.IntN(12); {
	case choice == 0:
		d.set(d.anyKey(r), d.value(r.Uint32()))
	case rank < 0 || rank >= len(d.model):
	case choice == 1:
		d.set(d.model[rank].key, d.value(r.Uint32()))
	case choice == 2:
		d.delete(d.model[rank].key)
	}
}

func (d *modelled[K, V]) writeInLoop(r *rand.Rand, n int) {
	seq, want, forward := d.m.All(), 0, r.IntN(2) == 0
	if !forward {
		seq, want = d.m.Backward(), len(d.model)-1
	}
	for k, v := range seq {
		d.expectEntry(want, 0, len(d.model))(k, v, true)
		n--
		if n < 0 {
			return
		}
		d.writeNear(r, want)
		want = d.rankAfter(k)
		if !forward {
			want, _ = d.rank(k)
			want--
		}
	}
	require.True(d.t, want < 0 || want >= len(d.model), "the loop ended early")
}
