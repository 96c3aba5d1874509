package compare

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
)

// A filling is a way to give a store its entries.
type filling[K any] struct {
	entries []contender.Entry[K]
	sorted  bool
}

func (f filling[K]) add(store contender.Store[K], entries []contender.Entry[K]) {
	if f.sorted {
		store.Load(entries)
	} else {
		store.Set(entries)
	}
}

func (b *bench[K]) atRandom() filling[K] { return filling[K]{entries: b.shuffled()} }
func (b *bench[K]) inOrder() filling[K]  { return filling[K]{entries: b.sorted(), sorted: true} }

// usualFilling is random, except under a budget, where that would take minutes.
func (b *bench[K]) usualFilling() filling[K] {
	if b.Budget != 0 {
		return b.inOrder()
	}
	return b.atRandom()
}

// build returns a full store for each contender. The work is not timed, so they fill at once.
func (b *bench[K]) build(contenders []contender.Contender[K], f filling[K]) ([]entrant[K], error) {
	entrants := make([]entrant[K], len(contenders))
	errs := make([]error, len(contenders))
	var group sync.WaitGroup
	for i, c := range contenders {
		entrants[i].name = string(c.Name)
		group.Go(func() {
			err := guarded(func() (err error) {
				if entrants[i].Store, err = c.Open(); err != nil {
					return err
				}
				return b.fill(entrants[i].Store, f)
			})
			if err != nil {
				errs[i] = fmt.Errorf("filling %s: %w", c.Name, err)
			}
		})
	}
	group.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, errors.Join(err, closeAll(entrants))
	}
	return entrants, nil
}

func (b *bench[K]) fill(store contender.Store[K], f filling[K]) error {
	for batch := range slices.Chunk(f.entries, contender.AscendingWritesPerTx) {
		if err := b.ctx.Err(); err != nil {
			return err
		}
		f.add(store, batch)
	}
	return store.Settle()
}

// withOwn builds stores that last only as long as use.
func (b *bench[K]) withOwn(contenders []contender.Contender[K], f filling[K], use func([]entrant[K]) error) (err error) {
	if len(contenders) == 0 {
		return errNoContender
	}
	entrants, err := b.build(contenders, f)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, closeAll(entrants)) }()
	return use(entrants)
}

// share returns the contenders' shared stores, and builds those that are missing.
func (b *bench[K]) share(contenders []contender.Contender[K]) ([]entrant[K], error) {
	if len(contenders) == 0 {
		return nil, errNoContender
	}
	missing := slices.DeleteFunc(slices.Clone(contenders), func(c contender.Contender[K]) bool { return b.shared[c.Name] != nil })
	built, err := b.build(missing, b.usualFilling())
	if err != nil {
		return nil, err
	}
	b.adopt(built)
	entrants := make([]entrant[K], len(contenders))
	for i, c := range contenders {
		entrants[i] = entrant[K]{string(c.Name), b.shared[c.Name]}
	}
	return entrants, nil
}

func (b *bench[K]) adopt(entrants []entrant[K]) {
	for _, e := range entrants {
		b.shared[contender.Name(e.name)] = e.Store
	}
}

// take removes a contender's shared store, for the caller to spoil and close.
func (b *bench[K]) take(c contender.Contender[K]) (contender.Store[K], error) {
	entrants, err := b.share([]contender.Contender[K]{c})
	if err != nil {
		return nil, err
	}
	delete(b.shared, c.Name)
	return entrants[0].Store, nil
}

func (b *bench[K]) dropShared() (err error) {
	for _, store := range b.shared {
		err = errors.Join(err, store.Close())
	}
	clear(b.shared)
	return err
}

func closeAll[K any](entrants []entrant[K]) (err error) {
	for _, e := range entrants {
		if e.Store != nil {
			err = errors.Join(err, e.Close())
		}
	}
	return err
}

func subject[K any](e entrant[K]) contender.Inspector[K] { return e.Store.(contender.Inspector[K]) }
