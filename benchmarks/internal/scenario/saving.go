package scenario

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/machine"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

type pairMap = index.Map[uint64, uint64]

// pairs yields Count ascending keys that span the type, with random values. It holds none of them.
func (s *Stage) pairs(yield func(key, value uint64) bool) {
	step := ^uint64(0) / uint64(s.Count)
	for i := range uint64(s.Count) {
		if value := keygen.Mix(s.Seed + i); !yield(i*step+value%step, value) {
			return
		}
	}
}

// sumPairs does not depend on the order, which a built-in map lacks.
func sumPairs(pairs func(yield func(key, value uint64) bool)) (answer measure.Answer) {
	for key, value := range pairs {
		answer += measure.Answer(key).With(value)
	}
	return answer
}

// attempt returns a trial that times work on Count entries, and then takes its answer from check.
func attempt[Name ~string](s *Stage, name Name, work func() error, check func() measure.Answer) measure.Trial {
	return measure.Trial{Name: string(name), Run: func(int) (sample measure.Sample, err error) {
		runtime.GC() // of the last trial
		sample = measure.Time(s.Count, func() measure.Answer { err = work(); return 0 })
		if err == nil {
			sample.Answer = check()
		}
		return sample, err
	}}
}

// withPath gives use a path for a file, which lasts as long as use.
func (s *Stage) withPath(use func(path string) error) error {
	dir, err := os.MkdirTemp(s.Dir, "saved-")
	if err != nil {
		return err
	}
	return errors.Join(use(filepath.Join(dir, "map")), os.RemoveAll(dir))
}

// An encoding writes a collection, and reads it back as a new one.
type encoding struct {
	name  string
	write func(w io.Writer) error
	read  func(r io.Reader) error
	check func() measure.Answer // of what was last read
}

// raceEncodings times writing to memory and reading from it, and weighs the bytes.
func (s *Stage) raceEncodings(encodings ...encoding) error {
	var writes, reads []measure.Trial
	var sizes []measure.Series
	for _, e := range encodings {
		var encoded bytes.Buffer
		if err := e.write(&encoded); err != nil { // so that no round pays for the buffer's growth
			return err
		}
		sizes = append(sizes, measure.Exact(e.name, float64(encoded.Len())/float64(s.Count)))
		writes = append(writes, attempt(s, e.name, func() error { encoded.Reset(); return e.write(&encoded) },
			func() measure.Answer { return 0 })) // the reads check what was written
		reads = append(reads, attempt(s, e.name, func() error { return e.read(bytes.NewReader(encoded.Bytes())) }, e.check))
	}
	if err := s.race("/op=write", report.NsPerEntry, writes...); err != nil {
		return err
	}
	err := s.race("/op=read", report.NsPerEntry, reads...)
	s.addRow("/of=size", report.BytesPerEntry, sizes...)
	return err
}

func mapEncoding[V any](m *index.Map[uint64, V], check func(*index.Map[uint64, V]) measure.Answer) encoding {
	var loaded *index.Map[uint64, V]
	return encoding{
		name:  string(contender.Fpbtree),
		write: func(w io.Writer) error { _, err := m.WriteTo(w); return err },
		read: func(r io.Reader) error {
			loaded = index.New[uint64, V]()
			_, err := loaded.ReadFrom(r)
			return err
		},
		check: func() measure.Answer { return check(loaded) },
	}
}

// Save measures WriteTo and ReadFrom of Count pairs, beside encoding/gob of a built-in map.
func Save(s *Stage) error {
	ours, builtin := index.New[uint64, uint64](), make(map[uint64]uint64, s.Count)
	for key, value := range s.pairs {
		ours.Set(key, value)
		builtin[key] = value
	}
	var decoded map[uint64]uint64
	return s.raceEncodings(mapEncoding(ours, func(m *pairMap) measure.Answer { return sumPairs(m.All()) }), encoding{
		name:  "gob",
		write: func(w io.Writer) error { return gob.NewEncoder(w).Encode(builtin) },
		read:  func(r io.Reader) error { decoded = nil; return gob.NewDecoder(r).Decode(&decoded) },
		check: func() measure.Answer { return sumPairs(maps.All(decoded)) },
	})
}

// SaveLoad measures Load of Count pairs from a file, beside building the map by random Sets.
func SaveLoad(s *Stage) error {
	return s.withPath(func(path string) error {
		m := index.New[uint64, uint64]()
		if err := errors.Join(m.SetAll(s.pairs), m.Save(path)); err != nil {
			return err
		}
		var entries []contender.Entry[uint64]
		for key, value := range s.pairs {
			entries = append(entries, contender.Entry[uint64]{Key: key, Value: value})
		}
		entries = keygen.Shuffled(entries, s.Seed)
		check := func() measure.Answer { return sumPairs(m.All()) }
		return s.race("", report.NsPerEntry,
			attempt(s, "load", func() error { m = index.New[uint64, uint64](); return m.Load(path) }, check),
			attempt(s, "random-sets", func() error {
				m = index.New[uint64, uint64]()
				for _, e := range entries {
					m.Set(e.Key, e.Value)
				}
				return nil
			}, check))
	})
}

type order struct {
	ID             int64
	Price          float64
	Customer, City string
	Items          []int32
}

func (o order) addTo(answer measure.Answer) measure.Answer {
	answer = withText(withText(answer, o.Customer), o.City).With(uint64(o.ID)).With(math.Float64bits(o.Price))
	for _, item := range o.Items {
		answer = answer.With(uint64(item))
	}
	return answer
}

// SaveStructs encodes and decodes Count structs as a map's values, beside encoding/json of a slice of them.
func SaveStructs(s *Stage) error {
	ours, orders := index.New[uint64, order](), make([]order, s.Count)
	words, rng := keygen.Words(1000, s.Seed), s.rand(0)
	for i := range orders {
		orders[i] = order{
			rng.Int64N(1e9), float64(rng.IntN(1e5)) / 100, words[rng.IntN(len(words))], words[rng.IntN(len(words))],
			[]int32{rng.Int32N(1e4), rng.Int32N(1e4), rng.Int32N(1e4), rng.Int32N(1e4)},
		}
		ours.Set(uint64(i), orders[i])
	}
	sum := func(orders iter.Seq[order]) (answer measure.Answer) {
		for o := range orders {
			answer = o.addTo(answer)
		}
		return answer
	}
	var decoded []order
	return s.raceEncodings(mapEncoding(ours, func(m *index.Map[uint64, order]) measure.Answer { return sum(m.Values()) }), encoding{
		name:  "json",
		write: func(w io.Writer) error { return json.NewEncoder(w).Encode(orders) },
		read:  func(r io.Reader) error { decoded = nil; return json.NewDecoder(r).Decode(&decoded) },
		check: func() measure.Answer { return sum(slices.Values(decoded)) },
	})
}

// meanwhile runs work, and calls step over and over on this goroutine until work is done.
func meanwhile(work func() error, step func()) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		step()
		select {
		case err := <-done:
			return err
		default:
		}
	}
}

// SaveWait finds the longest Set while a Concurrent map of Count pairs is saved.
func SaveWait(s *Stage) error {
	m, err := index.Open(index.Options[uint64, uint64]{Concurrent: true, Tuning: s.Tuning})
	if err != nil {
		return err
	}
	if err := m.SetAll(s.pairs); err != nil {
		return err
	}
	return s.withPath(func(path string) error {
		return s.race("", report.Unit{Name: "ms"}, measure.Trial{Name: string(contender.Concurrent), Run: func(round int) (measure.Sample, error) {
			var longest time.Duration
			rng := s.rand(round)
			err := meanwhile(func() error { return m.Save(path) }, func() {
				key, start := rng.Uint64(), time.Now()
				m.Set(key, key)
				longest = max(longest, time.Since(start))
			})
			return measure.Sample{Value: float64(longest) / float64(time.Millisecond)}, err
		}})
	})
}

// SaveSpilled saves Count pairs from under a budget, and loads them under it again.
// It finds the time of each, and the peak of anonymous memory above that before the map.
func SaveSpilled(s *Stage) error {
	const poll = 2 * time.Millisecond
	debug.FreeOSMemory()
	empty, err := machine.AnonymousBytes(os.Getpid())
	if err != nil {
		return err
	}
	watch := func(op string, work func() error) (err error) {
		var peak int64
		sample := measure.Time(s.Count, func() measure.Answer {
			err = meanwhile(work, func() {
				resident, _ := machine.AnonymousBytes(os.Getpid()) // it has been read once
				peak = max(peak, resident-empty)
				time.Sleep(poll)
			})
			return 0
		})
		s.addRow("/op="+op, report.NsPerEntry, measure.Exact(string(contender.Fpbtree), sample.Value))
		s.addRow("/op="+op+"/of=peak", report.MiB, measure.Exact(string(contender.Fpbtree), float64(peak)/mebibyte))
		return err
	}
	return s.withPath(func(path string) error {
		err := withBudgeted(s, 1, func(saved []*pairMap) error {
			if err := saved[0].SetAll(s.pairs); err != nil {
				return err
			}
			return watch("save", func() error { return saved[0].Save(path) })
		})
		if err != nil {
			return err
		}
		return withBudgeted(s, 1, func(loaded []*pairMap) error {
			err := watch("load", func() error { return loaded[0].Load(path) })
			if err == nil && sumPairs(loaded[0].All()) != sumPairs(s.pairs) {
				err = fmt.Errorf("%s: %w: the loaded map is not the saved one", s.Name, measure.ErrDisagree)
			}
			return err
		})
	})
}
