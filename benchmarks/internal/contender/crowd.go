package contender

import "github.com/fpbtree/fpbtree/benchmarks/internal/measure"

// A Crowd is many small maps in memory, used as one Store. A single small map,
// used over and over, would teach the branch predictor its keys.
//
// A batch is dealt out to the maps in turn, keysEach items at a time, so its
// length must be a multiple of that.
type Crowd[K any] struct {
	inMemory
	members  []Store[K]
	renewers []Renewer // the same, so that no timed loop asserts a type
	keysEach int
}

// InCrowds returns c, which is in memory, with a Crowd of so many maps in place of each store.
func InCrowds[K any](c Contender[K], maps, keysEach int) Contender[K] {
	open := c.Open
	c.Open = func() (Store[K], error) {
		crowd := &Crowd[K]{keysEach: keysEach}
		for range maps {
			member, err := open()
			if err != nil {
				return nil, err
			}
			crowd.members, crowd.renewers = append(crowd.members, member), append(crowd.renewers, member.(Renewer))
		}
		return crowd, nil
	}
	return c
}

func deal[K, T any](c *Crowd[K], batch []T, use func(Store[K], []T)) {
	for len(batch) > 0 {
		for i := 0; i < len(c.members) && len(batch) > 0; i++ {
			use(c.members[i], batch[:c.keysEach])
			batch = batch[c.keysEach:]
		}
	}
}

// Refill is Set in new maps.
func (c *Crowd[K]) Refill(entries []Entry[K]) {
	for i, member := range c.members {
		c.renewers[i].Renew()
		member.Set(entries[i*c.keysEach:][:c.keysEach])
	}
}

// Get implements Store.
func (c *Crowd[K]) Get(keys []K) (answer measure.Answer) {
	deal(c, keys, func(s Store[K], keys []K) { answer += s.Get(keys) })
	return answer
}

// Seek implements Store.
func (c *Crowd[K]) Seek(starts []K, length int) (answer measure.Answer) {
	deal(c, starts, func(s Store[K], starts []K) { answer += s.Seek(starts, length) })
	return answer
}

// Scan implements Store.
func (c *Crowd[K]) Scan() (answer measure.Answer) {
	for _, member := range c.members {
		answer += member.Scan()
	}
	return answer
}

// Set implements Store.
func (c *Crowd[K]) Set(entries []Entry[K]) { deal(c, entries, Store[K].Set) }

// Load implements Store.
func (c *Crowd[K]) Load(entries []Entry[K]) { deal(c, entries, Store[K].Load) }

// Delete implements Store.
func (c *Crowd[K]) Delete(keys []K) { deal(c, keys, Store[K].Delete) }
