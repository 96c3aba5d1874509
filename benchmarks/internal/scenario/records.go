package scenario

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// A recordMap has values too long to lie in its leaves.
type recordMap = index.Map[uint64, []byte]

const shortRecord, longRecord = 300, 1000 // bytes

func (s *Stage) denseKeys() []uint64 { return keygen.Ints[uint64](keygen.Dense, s.Count, s.Seed) }

// setRecords gives each key a value of the given size that ends in the key.
func (s *Stage) setRecords(m *recordMap, keys []uint64, size int) error {
	for _, key := range keys {
		_, _, err := m.TrySet(key, binary.BigEndian.AppendUint64(make([]byte, size-8, size), key))
		if err := errors.Join(err, s.Context.Err()); err != nil {
			return err
		}
	}
	return nil
}

func scanRecords(m *recordMap) (answer measure.Answer) {
	for key, value := range m.All() {
		answer = withText(answer, value).With(key)
	}
	return answer
}

// Reclaim deletes a random nine tenths of Count 300-byte values, and weighs the
// map's memory and file beside those of a fresh copy.
func Reclaim(s *Stage) error {
	return withBudgeted(s, 2, func(maps []*recordMap) error {
		thinned, fresh, keys := maps[0], maps[1], s.denseKeys()
		if err := s.setRecords(thinned, keys, shortRecord); err != nil {
			return err
		}
		for _, key := range keygen.Shuffled(keys, s.Seed)[:s.Count-s.Count/10] {
			thinned.Delete(key)
		}
		if err := fresh.SetAll(thinned.All()); err != nil {
			return err
		}
		weigh := func(name string, m *recordMap) measure.Trial {
			return trial(name, func(int) measure.Sample {
				stats := m.Stats()
				return measure.Sample{Value: float64(stats.MemoryBytes+stats.SpillBytes) / mebibyte, Answer: scanRecords(m)}
			})
		}
		return s.once("", report.MiB, weigh("after-deletes", thinned), weigh("fresh-copy", fresh))
	})
}

// Drain pops all of a queue of Count 1,000-byte values, and finds the most bytes that 50 calls in a row write.
func Drain(s *Stage) error {
	// Reading the counter costs more than a call, so the window moves by several calls.
	const window, stride = 50, 10
	if _, err := machine.WrittenBytes(); err != nil {
		return err
	}
	return withBudgeted(s, 1, func(maps []*recordMap) error {
		queue, keys := maps[0], s.denseKeys()
		if err := s.setRecords(queue, keys, longRecord); err != nil {
			return err
		}
		var readings []int64
		var most int64
		for popped := 0; ; popped += stride {
			written, err := machine.WrittenBytes()
			if err := errors.Join(err, s.Context.Err()); err != nil {
				return err
			}
			readings = append(readings, written)
			most = max(most, written-readings[max(len(readings)-1-window/stride, 0)])
			if popped >= len(keys) {
				break
			}
			for _, want := range keys[popped:min(popped+stride, len(keys))] {
				if key, _, _ := queue.PopMin(); key != want {
					return fmt.Errorf("%s: %w: PopMin gave %d, not %d", s.Name, measure.ErrDisagree, key, want)
				}
			}
		}
		s.addRow("/of=worst-50-calls", report.MiB, measure.Exact(string(contender.Fpbtree), float64(most)/mebibyte))
		return nil
	})
}

// ScanRecords scans Count 1,000-byte values with none of the file in the page
// cache, in a map that was filled in key order and in one filled at random.
func ScanRecords(s *Stage) error {
	return withBudgeted(s, 2, func(maps []*recordMap) error {
		keys := s.denseKeys()
		err := errors.Join(s.setRecords(maps[0], keys, longRecord), s.setRecords(maps[1], keygen.Shuffled(keys, s.Seed), longRecord))
		if err != nil {
			return err
		}
		cold := func(name string, m *recordMap) measure.Trial {
			return measure.Trial{Name: name, Run: func(int) (measure.Sample, error) {
				if err := machine.Evict(s.Dir); err != nil {
					return measure.Sample{}, err
				}
				return measure.Time(s.Count, func() measure.Answer { return scanRecords(m) }), nil
			}}
		}
		return s.race("", report.NsPerEntry, cold("set-in-order", maps[0]), cold("set-at-random", maps[1]))
	})
}
