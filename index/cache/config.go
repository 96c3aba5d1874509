package cache

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/fpbtree/fpbtree/index"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
)

// Config describes a cache. Only MaxCost is required.
type Config[K, V any] struct {
	// MaxCost limits the total cost of the values in memory.
	MaxCost int64

	// Cost returns the cost of a value. If it is nil every value costs 1, so
	// MaxCost is a number of entries. A cost of 0 counts as 1, and a value of
	// negative cost is not stored.
	Cost func(V) int64

	// EntryCost is Cost for a cost that also depends on the key. At most one of
	// the two may be set. To make MaxCost a limit in bytes, add the overhead of
	// an entry: about 300 bytes with a 20-byte key, which memory holds twice.
	EntryCost func(K, V) int64

	// OnRemove is called once for each value that was stored, when it has left
	// the cache altogether and no new Get can find it. Calls come in order, from
	// one goroutine and under no lock, and may use the cache. A Get that was
	// already under way may still return the value. The values that Close
	// discards or a disk fault destroys are not reported.
	//
	// If it falls behind by about MaxCost, calls that remove values wait for it.
	// Its own calls do not, nor do those of an Update or a load that it is waiting
	// for. So do not write to the cache while holding a lock that OnRemove takes:
	// each such write can stall for a second or more.
	OnRemove func(K, V, Reason)

	// Disk keeps entries after they leave memory. If it is zero, an evicted
	// entry is gone.
	Disk Disk

	// KeyCodec is needed for keys that have no built-in order; see
	// [index.Options].
	KeyCodec index.Codec[K]

	// ValueCodec is needed, with a Disk or to save the cache, for values that
	// are not plain data; see [index.Options].
	ValueCodec index.Codec[V]
}

// Disk describes the disk tier. Its file does not outlive the cache. The file has
// each value as it was set, so change a value only through Set or Update.
//
// A value that costs more than MaxCost lives on the disk alone. Set refuses one
// that encodes to over 64 MiB, or to over about half of MaxBytes if that would
// need an eviction. The file shrinks after removals.
//
// A fault never gives a wrong value, and counts in [Stats.DiskErrors]:
//   - A value that cannot be read or decoded is a miss. A listing skips it, or
//     ends if the keys are unreadable.
//   - A Set whose write fails evicts a few entries and tries once more.
//   - A change that meets a damaged part of the file empties the cache, which
//     starts a new file.
//
// See [Cache.WriteTo] for how faults affect saving.
type Disk struct {
	// Dir holds the file, and is made if missing. "" means os.TempDir(),
	// or /var/tmp if that is in memory (tmpfs).
	Dir string

	// MaxBytes limits the size of the file. A positive value turns the tier on.
	// It includes two copies of each key, or three with a TTL, and removed values
	// that have yet to be compacted.
	MaxBytes int64

	// MemoryBudget limits the memory that the tier uses, beside MaxCost. It is
	// at least 1 MiB; 0 means an eighth of MaxBytes, from 1 MiB to 64 MiB.
	//
	// Writes are quickest with at least a 64th of MaxBytes. The budget also caps
	// the file: 1 MiB allows about 512 MiB, and 64 MiB about 256 GiB.
	MemoryBudget int64
}

const (
	minMemoryBudget        = 1 << 20
	maxDefaultMemoryBudget = 64 << 20

	// The map's tables take tableBytesPerGroup for each group in the file, and may
	// use tableEighths eighths of the budget.
	tableBytesPerGroup = 96
	tableEighths       = 3

	// These are index.Tuning's default and limits.
	usualGroupBytes = 16 << 10
	maxGroupBytes   = 1 << 20
	minBudgetGroups = 8
)

func (cfg *Config[K, V]) validate() error {
	switch d := cfg.Disk; {
	case cfg.MaxCost <= 0:
		return fmt.Errorf("cache: Config.MaxCost is %d; it must be positive", cfg.MaxCost)
	case cfg.Cost != nil && cfg.EntryCost != nil:
		return errors.New("cache: Config.Cost and Config.EntryCost are both set; at most one may be")
	case d.MaxBytes < 0:
		return fmt.Errorf("cache: Config.Disk.MaxBytes is %d; it must be positive, or 0 for no disk tier", d.MaxBytes)
	case d.MemoryBudget != 0 && d.MemoryBudget < minMemoryBudget:
		return fmt.Errorf("cache: Config.Disk.MemoryBudget is %d; it must be at least 1 MiB, or 0 for the default", d.MemoryBudget)
	case d.MaxBytes == 0 && d != Disk{}:
		return fmt.Errorf("cache: Config.Disk.MaxBytes is 0; it must be positive for Disk.Dir (%q) or Disk.MemoryBudget (%d) to apply", d.Dir, d.MemoryBudget)
	}
	return nil
}

// cost returns whichever cost function is set, or nil.
func (cfg *Config[K, V]) cost() func(K, V) int64 {
	if cost := cfg.Cost; cost != nil {
		return func(_ K, v V) int64 { return cost(v) }
	}
	return cfg.EntryCost
}

func (cfg *Config[K, V]) valueCodec() (index.Codec[V], error) {
	if cfg.ValueCodec != nil {
		return cfg.ValueCodec, nil
	}
	codec, err := valueenc.For[V]()
	if err != nil {
		return nil, fmt.Errorf("cache: Config.Disk is set: %w, so Config.ValueCodec is needed", err)
	}
	return codec, nil
}

func (d Disk) options() index.Options[string, []byte] {
	defaultBudget := min(max(d.MaxBytes/8, minMemoryBudget), maxDefaultMemoryBudget)
	budget := cmp.Or(d.MemoryBudget, defaultBudget)
	options := index.Options[string, []byte]{MemoryBudget: budget, SpillDir: d.Dir, Concurrent: true} // for previews

	// The map's tables cannot spill, and evicting hardly shrinks them, so they
	// must never fill the budget. That limits the number of groups. A large file
	// gets larger ones, though each write to a cold group is then slower.
	groups, groupBytes := budget/8*tableEighths/tableBytesPerGroup, int64(usualGroupBytes)
	for d.MaxBytes/groupBytes > groups && 2*groupBytes <= min(maxGroupBytes, budget/minBudgetGroups) {
		groupBytes *= 2
		options.Tuning.GroupBytes = int(groupBytes)
	}
	options.MaxSpillBytes = d.MaxBytes
	if d.MaxBytes/groupBytes > groups {
		options.MaxSpillBytes = groups * groupBytes
	}
	return options
}
