// Events indexes a log many times larger than its memory budget by time, reads
// one minute of it, and drops the oldest events.
package main

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/fpbtree/fpbtree/index"
)

const events = 400_000

var start = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func timeOf(event int) time.Time { return start.Add(time.Duration(event) * 100 * time.Millisecond) }

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	m, err := index.Open(index.Options[time.Time, string]{
		MemoryBudget:  4 << 20,
		MaxSpillBytes: 1 << 30,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Close()) }()

	for i := range events {
		line := fmt.Sprintf("GET /orders/%d/items status=200 bytes=%d upstream=shard-%d", i, i%9000, i%250)
		if _, _, err := m.TrySet(timeOf(i), line); err != nil {
			return err // wraps index.ErrSpillFull if the disk is full
		}
	}
	report("loaded", m.Stats())

	// Try turns an unreadable spill file into an error.
	return index.Try(func() {
		minute := m.Range(start.Add(time.Hour), start.Add(time.Hour+time.Minute))
		at, line, _ := minute.Min()
		fmt.Printf("%d events in the minute from %s, the first: %s\n", minute.Len(), at.Format(time.TimeOnly), line)

		m.Below(timeOf(events * 3 / 4)).Clear()
		report("expired", m.Stats())
	})
}

func report(when string, s index.Stats) {
	fmt.Printf("%s: %d events, %d KiB in memory, %d KiB in the file\n", when, s.Len, s.MemoryBytes>>10, s.SpillBytes>>10)
}
