// Snapshot scans consistent clones of a map while writers go on changing it.
package main

import (
	"fmt"
	"log"
	"sync"
	"sync/atomic"

	"github.com/fpbtree/fpbtree/index"
)

const writers, kept = 2, 50_000

// Event is one writer's numbered event. Each writer keeps its latest ones, so at
// any instant those form an unbroken run.
type Event struct{ Writer, Number int }

func main() {
	m, err := index.Open(index.Options[Event, struct{}]{Concurrent: true})
	if err != nil {
		log.Fatal(err)
	}
	var (
		running sync.WaitGroup
		stop    atomic.Bool
	)
	for writer := range writers {
		running.Go(func() {
			for n := 0; !stop.Load(); n++ {
				m.Set(Event{writer, n}, struct{}{})
				m.Delete(Event{writer, n - kept})
			}
		})
	}

	for scans := 0; scans < 3; {
		snapshot := m.Clone() // copies no data, and blocks the writers for microseconds
		if snapshot.Len() < writers*kept {
			continue
		}
		for writer := range writers {
			first, last, unbroken := scanRun(snapshot.Leading(Event{Writer: writer}, 1))
			if !unbroken {
				log.Fatal("the snapshot is not consistent")
			}
			fmt.Printf("snapshot %d, writer %d: events %d to %d, none missing\n", scans, writer, first, last)
		}
		scans++
	}
	stop.Store(true)
	running.Wait()
}

func scanRun(events index.Span[Event, struct{}]) (first, last int, unbroken bool) {
	oldest, _, _ := events.Min()
	next := oldest.Number
	for event := range events.Keys() {
		if event.Number != next {
			return 0, 0, false
		}
		next++
	}
	return oldest.Number, next - 1, true
}
