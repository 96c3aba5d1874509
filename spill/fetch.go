package spill

import (
	"cmp"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fpbtree/fpbtree/spill/osmem"
)

// A page fault that waits for the disk keeps its thread's P, and whatever lock its
// goroutine holds. A system call hands the P on, and can be made outside the lock;
// but it takes longer than a read from the page cache. So one rule covers every read
// of the file, and all reading ahead:
//
//   - While the page cache has what is read, reads go straight to the mapping, and
//     a sample of them is fetched first.
//   - A fetch that is slow makes the file wary. Then every read is fetched first,
//     until so many have been quick that their cost outweighs the wait.
const (
	// bytesPerSample are read, on average, between two samples.
	bytesPerSample = 4 << 20
	// A slowRead has been to the disk. Each waitPerFetch of it pays for one more fetch, up to mostFetches.
	slowRead, waitPerFetch, mostFetches = 12 * time.Microsecond, 250 * time.Nanosecond, 1024
	// Runs that lie within mostGapBytes of each other are read as one.
	mostGapBytes = 8 << 10
	// The kernel reads only so much for one request.
	mostAdvisedBytes = 512 << 10
	// The first doubts samples after a wary spell come sooner, since the kernel's own reading ahead may have ended it.
	doubts, doubtFactor = 64, 128
)

// wariness is how many more quick fetches it takes to trust the page cache again, doubts included.
type wariness struct{ fetches atomic.Int32 }

func (w *wariness) note(took time.Duration) {
	if left := w.fetches.Load(); took >= slowRead {
		w.fetches.Store(int32(min(time.Duration(max(left, doubts))+took/waitPerFetch, mostFetches)))
	} else if left > 0 {
		w.fetches.Store(left - 1)
	}
}

func (w *wariness) wary() bool { return w.fetches.Load() > doubts }

// IsCold reports whether a group is in the file.
func (t *Table) IsCold(g Group) bool { return t.has(g) && t.entry(g).home == inFile }

// Wary reports whether reads of the file have lately waited for the disk.
func (t *Table) Wary() bool { return t.HasCold() && t.pool.file.wariness.wary() }

// ShouldFetch reports whether a read of about that many bytes should be fetched first.
func (t *Table) ShouldFetch(bytes int) bool {
	if !t.HasCold() {
		return false
	}
	fetches, sample := t.pool.file.wariness.fetches.Load(), int(rand.Uint32()%bytesPerSample)
	return fetches > doubts || sample < bytes || fetches > 0 && sample/doubtFactor < bytes
}

// NothingToFetch records a read that ShouldFetch had picked, and that needs no cold group.
func (t *Table) NothingToFetch() {
	if t.pool != nil {
		t.pool.file.wariness.note(0)
	}
}

// run is the bytes [from, to) of the file.
type run struct{ from, to int64 }

// A Fetch is parts of the file that are about to be read. They are gathered under the
// table's lock, and Wait needs no lock. The zero value is empty.
type Fetch struct {
	file           *file
	asked, awaited []run
	lastByte       [1]byte // which would otherwise be allocated for each read
}

// Ask adds part of a group, if that is cold, to what a fetch starts reading.
func (t *Table) Ask(f *Fetch, g Group, offset, length int) { t.add(f, &f.asked, g, offset, length) }

// Await adds part of a group, if that is cold, to what a fetch waits for. Some fetch must Ask for it too.
func (t *Table) Await(f *Fetch, g Group, offset, length int) {
	t.add(f, &f.awaited, g, offset, length)
}

func (t *Table) add(f *Fetch, runs *[]run, g Group, offset, length int) {
	if !t.IsCold(g) {
		return
	}
	f.file = &t.pool.file
	from := f.file.offset(extent(t.entry(g).location)) + int64(offset)
	if last := len(*runs) - 1; last >= 0 && (*runs)[last].to == from {
		(*runs)[last].to += int64(length)
	} else {
		*runs = append(*runs, run{from, from + int64(length)})
	}
}

// IsEmpty reports whether Wait has nothing to do.
func (f *Fetch) IsEmpty() bool { return f.file == nil }

// Wait starts reading what was asked for, waits for what is awaited, and empties the
// fetch. It is only advice: the read that follows meets any failure for itself.
func (f *Fetch) Wait() { f.wait(false) }

// Yield is Wait for a caller that has let go of its lock, and lets other goroutines run meanwhile.
// If others wait for that lock, they go first: the one that it was handed to is queued on the
// caller's P, and would hold up all the rest while the caller starts its read.
func (f *Fetch) Yield(othersWait bool) {
	if othersWait && !f.IsEmpty() && f.file.wariness.wary() {
		f.file.turns.yield()
	}
	f.wait(true)
}

func (f *Fetch) wait(yields bool) {
	if f.IsEmpty() {
		return
	}
	file, asked, awaited := f.file, joined(f.asked), joined(f.awaited)
	*f = Fetch{asked: asked[:0], awaited: awaited[:0]}
	page, wary := int64(os.Getpagesize()), file.wariness.wary()
	if len(asked) == 1 && slices.Equal(asked, awaited) && asked[0].from/page == (asked[0].to-1)/page {
		asked = nil // the wait asks for it
	}
	if wary {
		file.advise(asked)
	} else {
		awaited = awaited[:min(len(awaited), 1)]
	}
	var longest time.Duration
	for _, r := range awaited {
		longest = max(longest, f.await(file, r.to-1, yields))
		file.touch(r.to - 1)
	}
	file.wariness.note(longest)
	if !wary && file.wariness.wary() {
		file.advise(asked)
	}
}

// await reads one byte, and returns how long that took if it may have been to the disk.
func (f *Fetch) await(file *file, offset int64, yields bool) time.Duration {
	residence := file.system.Probe(offset)
	if residence == osmem.Cached {
		return 0
	}
	start := time.Now()
	if residence == osmem.Coming && yields {
		file.turns.yield()
	}
	_, _ = file.system.ReadAt(f.lastByte[:], offset)
	if residence == osmem.Coming {
		return max(time.Since(start), slowRead)
	}
	return time.Since(start)
}

// joined sorts runs, and joins those that lie close together.
func joined(runs []run) []run {
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.from, b.from) })
	long := runs[:min(len(runs), 1)]
	for _, r := range runs {
		if last := &long[len(long)-1]; r.from <= last.to+mostGapBytes {
			last.to = max(last.to, r.to)
		} else {
			long = append(long, r)
		}
	}
	return long
}

// advise starts reading runs of the file.
func (f *file) advise(runs []run) {
	f.mapping.RLock()
	defer f.mapping.RUnlock()
	page := int64(os.Getpagesize())
	for _, r := range runs {
		for _, s := range f.segments {
			start := f.offset(s.first)
			for from, to := max(r.from-start, 0)/page*page, min(r.to-start, int64(len(s.bytes))); from < to; from += mostAdvisedBytes {
				osmem.WillNeed(s.bytes[from:min(to, from+mostAdvisedBytes)])
			}
		}
	}
}

// touch reads a byte through the mapping. Even in the page cache, a page's first fault
// takes longer than others spin for the lock.
func (f *file) touch(offset int64) (touched byte) {
	f.mapping.RLock()
	defer f.mapping.RUnlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	for _, s := range f.segments {
		if at := offset - f.offset(s.first); at >= 0 && at < int64(len(s.bytes)) {
			touched = s.bytes[at]
		}
	}
	return touched
}
