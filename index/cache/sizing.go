package cache

import (
	"fmt"

	"github.com/fpbtree/fpbtree/index"
)

const (
	// costSamples is how many costs are averaged to tell how many entries
	// MaxCost will hold.
	costSamples = 256

	// counterSlack is the factor by which SetMaxCost may change the number of
	// entries before ristretto gets new counters.
	counterSlack = 4

	// shrinkBatch is about how many entries SetMaxCost evicts before it lets
	// other callers have the lock.
	shrinkBatch = 1024
	// shrinkAttempts is how often ristretto is asked for a batch before the
	// lowest keys go instead.
	shrinkAttempts = 8
)

// sizing fits ristretto to MaxCost. Its counters must suit the number of
// entries: too few cannot tell keys apart, and too many remember keys long
// after they have gone cold.
type sizing struct {
	maxCost  int64
	capacity int64 // maxCost, or more while SetMaxCost is evicting
	counted  int64 // the entries that ristretto has counters for

	meanCost      float64
	samplesWanted int // before meanCost is known
}

func (s *sizing) expectedEntries() int64 {
	if s.samplesWanted > 0 {
		return min(s.maxCost, costSamples)
	}
	return int64(min(max(float64(s.maxCost)/s.meanCost, 1), maxCounted))
}

// SetMaxCost changes Config.MaxCost, which must be positive. When it returns,
// memory is within the new limit.
func (c *Cache[K, V]) SetMaxCost(maxCost int64) error {
	if maxCost <= 0 {
		return fmt.Errorf("cache: SetMaxCost: maxCost is %d; it must be positive", maxCost)
	}
	if !c.exclusively(func() { c.memory.maxCost = maxCost }) {
		return opError("SetMaxCost", index.ErrClosed)
	}
	c.inBatches(c.memory.approachMaxCost)
	return nil
}

// start readies the tier. If costs vary, the number of entries is a guess
// until some have been seen.
func (m *memory[V]) start(maxCost int64, costsVary bool) {
	m.sizing = sizing{maxCost: maxCost, capacity: maxCost, meanCost: 1}
	if costsVary {
		m.samplesWanted, m.meanCost = costSamples, 0
	}
	m.balance.windowShare = firstWindowShare
	m.front.window.reset()
	m.startRistretto()
	m.settle()
}

// startRistretto makes an empty one that can take all of memory, until the next settle.
func (m *memory[V]) startRistretto() {
	m.counted = m.expectedEntries()
	m.balance.resize(m.counted)
	m.front.start(m.capacity, m.counted)
	m.limitRistretto(uint64(m.capacity), 0)
}

func (m *memory[V]) sampleCost(cost int64) {
	if m.samplesWanted == 0 {
		return
	}
	m.meanCost += float64(cost) / costSamples
	m.samplesWanted--
	if m.samplesWanted == 0 {
		m.replaceCounters()
	}
}

// replaceCounters moves the entries to a new ristretto, since one cannot be resized.
func (m *memory[V]) replaceCounters() {
	m.settle()
	m.front.stop()
	m.startRistretto()
	for e := range m.entries.Values() {
		if !e.inWindow {
			m.offer(m.hash(e.key()), e)
		}
	}
	m.settle()
}

// approachMaxCost moves capacity a step towards maxCost, and reports
// whether more steps remain.
func (m *memory[V]) approachMaxCost() (more bool) {
	m.settle()
	if m.hasRoom(0) {
		m.capacity = m.maxCost
		m.settle()
		if n := m.expectedEntries(); n >= m.counted*counterSlack || n*counterSlack <= m.counted {
			m.replaceCounters()
		}
		return false
	}
	meanCost := int64(m.cost) / int64(m.Len())
	m.capacity = max(int64(m.cost)-meanCost*int64(min(m.Len(), shrinkBatch)), m.maxCost)
	m.settle() // if this is not enough, it leaves the window empty
	for attempt := 0; m.cost > uint64(m.capacity); attempt++ {
		if held := int64(m.cost); attempt < shrinkAttempts {
			m.front.evict(held, m.capacity, max((held-m.capacity)/meanCost, 1))
			m.settle()
		} else {
			key, _, _ := m.entries.Min()
			m.Remove(key, Evicted)
		}
	}
	return true
}
