package cache

import (
	"container/heap"
	"slices"
)

// timers is a heap of the entries in memory that have a deadline.
type timers[V any] []timer[V]

// A timer is due at its entry's deadline or earlier. An overwrite usually
// extends the deadline, and then leaves the heap's order alone: the timer is
// moved only once it is due.
type timer[V any] struct {
	due   instant
	entry *entry[V]
}

func (t *timers[V]) start(e *entry[V]) {
	if e.deadline != never {
		heap.Push(t, e)
	}
}

func (t *timers[V]) stop(e *entry[V]) {
	if e.deadline != never {
		heap.Remove(t, int(e.timer))
	}
}

// replace stops old's timer and starts e's.
func (t *timers[V]) replace(old, e *entry[V]) {
	if old.deadline != never && old.deadline <= e.deadline {
		e.timer, (*t)[old.timer].entry = old.timer, e
		return
	}
	t.stop(old)
	t.start(e)
}

// next handles the first timer, if it is due. It returns the timer's entry if
// that has expired, and otherwise moves the timer to the entry's deadline.
func (t *timers[V]) next(now instant) (expired *entry[V], due bool) {
	if len(*t) == 0 || (*t)[0].due > now {
		return nil, false
	}
	first := &(*t)[0]
	if first.entry.deadline <= now {
		return first.entry, true
	}
	first.due = first.entry.deadline
	heap.Fix(t, 0)
	return nil, true
}

// The rest implements heap.Interface.

func (t *timers[V]) Len() int           { return len(*t) }
func (t *timers[V]) Less(i, j int) bool { return (*t)[i].due < (*t)[j].due }

func (t *timers[V]) Swap(i, j int) {
	s := *t
	s[i], s[j] = s[j], s[i]
	s[i].entry.timer, s[j].entry.timer = int32(i), int32(j)
}

func (t *timers[V]) Push(x any) {
	e := x.(*entry[V])
	e.timer = int32(len(*t))
	*t = append(*t, timer[V]{e.deadline, e})
}

func (t *timers[V]) Pop() any {
	const worthShrinking = 1024
	*t = slices.Delete(*t, len(*t)-1, len(*t))
	if cap(*t) > worthShrinking && len(*t) < cap(*t)/4 {
		*t = slices.Clone(*t)
	}
	return nil
}
