package scenario

import (
	"bytes"
	"slices"

	"github.com/tidwall/btree"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/keygen"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
	"github.com/fpbtree/fpbtree/index"
)

// newPeer returns tidwall's BTreeG at its best: wide nodes and no locks.
func newPeer[K any](less func(a, b contender.Entry[K]) bool) *btree.BTreeG[contender.Entry[K]] {
	return btree.NewBTreeGOptions(less, btree.Options{Degree: contender.DefaultDegree, NoLocks: true})
}

// timed returns a trial that does the same ops operations in every round.
func timed[Name ~string](name Name, ops int, work func() measure.Answer) measure.Trial {
	return trial(name, func(int) measure.Sample { return measure.Time(ops, work) })
}

// withText folds in a key's length and last byte, which a contender must have at hand to pass.
func withText[T string | []byte](answer measure.Answer, text T) measure.Answer {
	return answer + measure.Answer(len(text))<<8 + measure.Answer(text[len(text)-1])
}

type player struct {
	Score int `index:"desc"`
	Name  string
}

// Leaderboard lists the first 100 of Count players, by descending score and then by name.
func Leaderboard(s *Stage) error {
	const top, bestScore = 100, 1_000_000
	ours, err := index.Open(index.Options[player, uint64]{Tuning: s.Tuning})
	if err != nil {
		return err
	}
	theirs := newPeer(func(a, b contender.Entry[player]) bool {
		return a.Key.Score > b.Key.Score || a.Key.Score == b.Key.Score && a.Key.Name < b.Key.Name
	})
	rng := s.rand(0)
	for i, name := range keygen.Shuffled(keygen.Words(s.Count, s.Seed), s.Seed) {
		key := player{rng.IntN(bestScore), name}
		ours.Set(key, uint64(i))
		theirs.Set(contender.Entry[player]{Key: key, Value: uint64(i)})
	}
	lists := s.part(top / 2)
	return s.race("", report.NsPerOp,
		timed(contender.Fpbtree, lists, func() (answer measure.Answer) {
			for range lists {
				left := top
				for key, value := range ours.All() {
					answer = withText(answer, key.Name) + measure.Answer(value+uint64(key.Score))
					if left--; left == 0 {
						break
					}
				}
			}
			return answer
		}),
		timed(contender.Tidwall, lists, func() (answer measure.Answer) {
			for range lists {
				left := top
				theirs.Scan(func(e contender.Entry[player]) bool {
					answer = withText(answer, e.Key.Name) + measure.Answer(e.Value+uint64(e.Key.Score))
					left--
					return left > 0
				})
			}
			return answer
		}))
}

func lessBytes(a, b contender.Entry[[]byte]) bool { return bytes.Compare(a.Key, b.Key) < 0 }

// byteKeys returns n distinct paths in random order.
func (s *Stage) byteKeys(n int) [][]byte {
	keys := make([][]byte, n)
	for i, path := range keygen.Shuffled(keygen.Paths(n, s.Seed), s.Seed) {
		keys[i] = []byte(path)
	}
	return keys
}

// Cursor steps over Count []byte keys, and reads each key and value.
func Cursor(s *Stage) error {
	ours, err := index.Open(index.Options[[]byte, uint64]{Tuning: s.Tuning})
	if err != nil {
		return err
	}
	theirs := newPeer(lessBytes)
	for i, key := range s.byteKeys(s.Count) {
		ours.Set(key, uint64(i))
		theirs.Set(contender.Entry[[]byte]{Key: key, Value: uint64(i)})
	}
	passes := s.part(s.Count)
	return s.race("", report.NsPerEntry,
		timed(contender.Fpbtree, passes*s.Count, func() (answer measure.Answer) {
			for range passes {
				cursor := ours.Cursor()
				for ok := cursor.First(); ok; ok = cursor.Next() {
					answer = withText(answer, cursor.Key()).With(cursor.Value())
				}
			}
			return answer
		}),
		timed(contender.Tidwall, passes*s.Count, func() (answer measure.Answer) {
			for range passes {
				cursor := theirs.Iter()
				for ok := cursor.First(); ok; ok = cursor.Next() {
					entry := cursor.Item()
					answer = withText(answer, entry.Key).With(entry.Value)
				}
				cursor.Release()
			}
			return answer
		}))
}

// CloneTiny makes a map of 5 []byte keys, clones it and iterates over the clone. Each map has keys of its own.
func CloneTiny(s *Stage) error {
	const keysEach = 5
	maps := s.part(10 * keysEach)
	keys := s.byteKeys(maps * keysEach)
	options := index.Options[[]byte, uint64]{Tuning: s.Tuning}
	if _, err := index.Open(options); err != nil {
		return err
	}
	return s.race("", report.NsPerOp,
		timed(contender.Fpbtree, maps, func() (answer measure.Answer) {
			for own := range slices.Chunk(keys, keysEach) {
				m, _ := index.Open(options) // it has accepted these options once
				for i, key := range own {
					m.Set(key, uint64(i))
				}
				for key, value := range m.Clone().All() {
					answer = withText(answer, key).With(value)
				}
			}
			return answer
		}),
		timed(contender.Tidwall, maps, func() (answer measure.Answer) {
			for own := range slices.Chunk(keys, keysEach) {
				m := newPeer(lessBytes)
				for i, key := range own {
					m.Set(contender.Entry[[]byte]{Key: key, Value: uint64(i)})
				}
				m.Copy().Scan(func(e contender.Entry[[]byte]) bool {
					answer = withText(answer, e.Key).With(e.Value)
					return true
				})
			}
			return answer
		}))
}
