package cache

import (
	"hash/maphash"
	"sync/atomic"
)

const (
	// readWeight is how many times longer a read keeps an entry than a write.
	readWeight = 4

	// The table of reads has a bucket for each KiB of file, within these limits.
	minReadBuckets = 1 << 10
	maxReadBuckets = 1 << 17

	generationMask = 1<<40 - 1
)

// usage tells which of the disk's entries were read lately. Reads are noted in a
// table in memory, which forgets the oldest, so that they write nothing to the file.
type usage struct {
	now   generation // of the latest write
	reads []readBucket
	seed  maphash.Seed
}

// A readBucket holds notes: the high bits of a key's hash, above the low bits of
// the generation at which it was read.
type readBucket [4]atomic.Uint64

func newUsage(maxBytes int64) usage {
	buckets := min(max(maxBytes>>10, minReadBuckets), maxReadBuckets)
	return usage{reads: make([]readBucket, buckets), seed: maphash.MakeSeed()}
}

func (u *usage) age(note uint64) uint64 { return (uint64(u.now) - note) & generationMask }

// find returns the note for key or, if there is none, the one to overwrite.
func (u *usage) find(key string) (note *atomic.Uint64, tag uint64, found bool) {
	hash := maphash.String(u.seed, key)
	bucket, tag := &u.reads[hash%uint64(len(u.reads))], hash&^generationMask
	note = &bucket[0]
	for i := range bucket {
		switch n := bucket[i].Load(); {
		case n&^generationMask == tag:
			return &bucket[i], tag, true
		case u.age(n) > u.age(note.Load()):
			note = &bucket[i]
		}
	}
	return note, tag, false
}

// noteRead needs only the read lock: a race loses a note, at worst.
func (u *usage) noteRead(key string) {
	note, tag, _ := u.find(key)
	note.Store(tag | uint64(u.now)&generationMask)
}

// readWithin reports whether key was read during the last so many writes.
func (u *usage) readWithin(key string, writes uint64) bool {
	note, _, found := u.find(key)
	return found && u.age(note.Load()) < writes
}
