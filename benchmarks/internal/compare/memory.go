package compare

import (
	"errors"
	"runtime"
	"slices"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// memory weighs each contender's store, with its slack and the bytes of its keys.
func (b *bench[K]) memory(name string) error {
	contenders := b.able(func(t contender.Traits) bool { return t.Own || !t.OnDisk })
	perEntry := func(entries []contender.Entry[K]) func(contender.Store[K]) float64 {
		return func(store contender.Store[K]) float64 {
			empty := measure.LiveHeap()
			b.setCopies(store, entries)
			// The heap would miss frames that the map keeps outside it.
			return float64(max(measure.LiveHeap()-empty, declaredBytes(store))) / float64(len(entries))
		}
	}
	if err := b.weigh(name+"/of=random", report.BytesPerEntry, contenders, perEntry(b.shuffled)); err != nil {
		return err
	}
	return b.weigh(name+"/of=ascending", report.BytesPerEntry, contenders, perEntry(b.sorted))
}

// footprint weighs whole maps, without the harness's stores around them. It takes the mean of many if they are small.
func (b *bench[K]) footprint(name string) error {
	contenders := b.able(func(t contender.Traits) bool { return !t.OnDisk })
	return b.weigh(name, report.Unit{Name: "B/map"}, contenders, func(store contender.Store[K]) float64 {
		kept := make([]any, max(b.crowdKeys()/b.keysEach, 1))
		defer runtime.KeepAlive(kept)
		empty := measure.LiveHeap()
		for i := range kept {
			kept[i] = store.(contender.Renewer).Renew()
			b.setCopies(store, b.shuffled)
		}
		return float64(max((measure.LiveHeap()-empty)/int64(len(kept)), declaredBytes(store)))
	})
}

// weigh adds a row with what fill finds for an empty store of each contender.
func (b *bench[K]) weigh(name string, unit report.Unit, contenders []contender.Contender[K], fill func(contender.Store[K]) float64) error {
	if len(contenders) == 0 {
		return errNoContender
	}
	var weights []measure.Series
	for _, c := range contenders {
		b.runner.Progress.Show("%s: %s", name, c.Name)
		if err := errors.Join(b.ctx.Err(), b.dropShared(), b.restart(c, false)); err != nil {
			return err
		}
		store := b.shared[c.Name]
		weights = append(weights, measure.Exact(string(c.Name), fill(store)))
		if subject, ok := store.(*contender.Subject[K]); ok && subject.Map.Stats().ColdGroups > 0 {
			b.notef("%s: %s has spilled, and its file is not counted", name, c.Name)
		}
	}
	b.addRow(name, unit, weights...)
	return b.dropShared()
}

// setCopies sets copies of the keys, so that a store that keeps a key's bytes answers for them.
func (b *bench[K]) setCopies(store contender.Store[K], entries []contender.Entry[K]) {
	for batch := range slices.Chunk(entries, contender.AscendingWritesPerTx) {
		store.Set(b.copies(slices.Clone(batch)))
	}
}

// declaredBytes returns the memory that the map's own Stats report, or 0 for a peer.
func declaredBytes[K any](store contender.Store[K]) int64 {
	if subject, ok := store.(*contender.Subject[K]); ok {
		return subject.Map.Stats().MemoryBytes
	}
	return 0
}
