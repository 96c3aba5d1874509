// Demo inserts a few million keys into a file, under a memory budget far smaller than the
// data. It reopens the file, queries it, saves and loads a copy, verifies every answer,
// and prints what the map chose and holds.
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/index"
)

const (
	entries = 5_000_000
	stride  = 3 // the keys are 0, 3, 6…
	budget  = 8 << 20
	lookups = 1_000_000
)

func valueOf(key uint64) uint64 { return key*key + 1 }

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	dir, err := os.MkdirTemp("", "demo")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	path, saved := filepath.Join(dir, "demo.fpb"), filepath.Join(dir, "saved.fpb")
	options := index.Options[uint64, uint64]{MemoryBudget: budget}
	m, err := index.OpenFile(path, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	for _, step := range []struct {
		name string
		run  func(*index.Map[uint64, uint64]) error
	}{
		{fmt.Sprintf("insert %d keys", entries), insert},
		{"close the file", (*index.Map[uint64, uint64]).Close},
		{"open it again", func(*index.Map[uint64, uint64]) error {
			reopened, err := index.OpenFile(path, options)
			if err == nil {
				m = reopened
			}
			return err
		}},
		{fmt.Sprintf("look up %d random keys", lookups), lookUp},
		{"save a copy", func(m *index.Map[uint64, uint64]) error { return m.Save(saved) }},
		{"clear, and load the copy", func(m *index.Map[uint64, uint64]) error {
			m.Clear()
			return m.Load(saved)
		}},
		{"scan every key", scan},
		{"check invariants and checksums", (*index.Map[uint64, uint64]).Check},
	} {
		began := time.Now()
		if err := step.run(m); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
		fmt.Printf("%-32s ok  %v\n", step.name, time.Since(began).Round(time.Millisecond))
	}

	s := m.Stats()
	fmt.Printf("\ngeometry  %d-byte lines, %d-line leaves, %d KiB groups, %d levels\n",
		arch.LineSize(), s.NodeBytes/arch.LineSize(), s.GroupBytes>>10, s.Height)
	fmt.Printf("data      %.1f MiB of keys and values\n", mib(16*entries))
	fmt.Printf("memory    %.1f MiB in %d groups, under a budget of %.1f MiB\n", mib(s.MemoryBytes), s.HotGroups, mib(budget))
	fmt.Printf("file      %.1f MiB, with %d cold groups\n", mib(s.SpillBytes), s.ColdGroups)
	return nil
}

func mib(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func insert(m *index.Map[uint64, uint64]) error {
	return m.SetAll(func(yield func(uint64, uint64) bool) {
		for key := uint64(0); key < entries*stride && yield(key, valueOf(key)); {
			key += stride
		}
	})
}

func lookUp(m *index.Map[uint64, uint64]) error {
	for range lookups {
		key := rand.Uint64N(entries * stride)
		value, found, err := m.TryGet(key)
		if err != nil {
			return err
		}
		if found != (key%stride == 0) || found && value != valueOf(key) {
			return fmt.Errorf("wrong answer for key %d", key)
		}
	}
	return nil
}

func scan(m *index.Map[uint64, uint64]) error {
	var want uint64
	for key, value := range m.All() {
		if key != want || value != valueOf(key) {
			return fmt.Errorf("found key %d where %d belongs", key, want)
		}
		want += stride
	}
	if want != entries*stride {
		return fmt.Errorf("the scan ended before key %d", want)
	}
	return nil
}
