package index

import (
	"fmt"
	"time"

	"github.com/fpbtree/fpbtree/arch"
	"github.com/fpbtree/fpbtree/index/internal/engine"
	"github.com/fpbtree/fpbtree/index/internal/tree"
	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/spill"
)

const (
	minMemoryBudget = 1 << 20
	minLoadFill     = 0.5
)

// Options configures a map. The zero value is an in-memory map.
type Options[K, V any] struct {
	// MemoryBudget bounds, in bytes, the memory of the map and its clones. It
	// is at least 1 MiB, or 0 for no limit and no spilling; for OpenFile, 0 means 256 MiB.
	MemoryBudget int64
	// SpillDir holds the spill file, and is made if missing. The default is
	// os.TempDir(), or /var/tmp if that is in memory (tmpfs).
	SpillDir string
	// MaxSpillBytes bounds the spill file, or that of OpenFile without its log, unless
	// it is 0. It needs a MemoryBudget.
	MaxSpillBytes int64
	// Concurrent makes every method safe from any goroutine.
	Concurrent bool
	// KeyCodec, if set, encodes keys, which then sort as bytes.Compare sorts their
	// encodings. With OpenFunc it sets no order, and is only used for saving.
	KeyCodec Codec[K]
	// ValueCodec, if set, encodes values under a MemoryBudget and for saving.
	ValueCodec Codec[V]
	// CopyValues lets V be a pointer or a map under a MemoryBudget. Each read then
	// gives a copy, so a change to it is kept only if it is Set again.
	CopyValues bool
	// SyncInterval is for OpenFile. At 0 each write is synced before it returns. Otherwise
	// writes do not wait for the disk, and a crash loses at most those of about this long.
	SyncInterval time.Duration
	Tuning       Tuning
}

// Codec converts between a T and its bytes. It must not use the map or its
// clones, and is called from as many goroutines at once as the map is.
type Codec[T any] interface {
	// Append appends the encoding of v to dst.
	Append(dst []byte, v T) ([]byte, error)
	// Decode returns the value that src encodes. It must not keep src.
	Decode(src []byte) (T, error)
}

// Tuning overrides the sizes and techniques that a map chooses for itself. It
// affects speed and memory, and never the entries or their order.
type Tuning struct {
	// NodeLines is the width of a leaf in cache lines, up to 64, and GroupBytes
	// the size of a page group, up to 1 MiB. Both are rounded up to the least
	// that holds the entries, and a group to whole OS pages.
	NodeLines, GroupBytes int
	// LoadFill is how full SetAll leaves nodes, from 0.5 to 1. The default is 1.
	LoadFill float64
	// These are for measuring. NoInterpolation stops a search from guessing a key's
	// position in a node. NoPrefixSkip compares bytes already known to match.
	// NoPrefetch turns off prefetching, from memory and from disk.
	NoInterpolation, NoPrefixSkip, NoPrefetch bool
}

// commonOptions are the options that do not depend on K and V.
type commonOptions struct {
	MemoryBudget, MaxSpillBytes int64
	SpillDir                    string
	SyncInterval                time.Duration
	Tuning                      Tuning
}

// lineBytes is a variable so that tests can simulate other processors.
var lineBytes = arch.LineSize()

func (o *Options[K, V]) common() commonOptions {
	return commonOptions{o.MemoryBudget, o.MaxSpillBytes, o.SpillDir, o.SyncInterval, o.Tuning}
}

// config returns the engine's options. order is nil unless there is a comparison function.
func (o *Options[K, V]) config(order tree.Order) *engine.Config {
	c := &engine.Config{
		Concurrent: o.Concurrent, CopyValues: o.CopyValues, Order: order,
		KeyCodec: valueenc.FromCodec[K](o.KeyCodec), ValueCodec: valueenc.FromCodec[V](o.ValueCodec),
	}
	o.common().complete(c)
	return c
}

func (o commonOptions) complete(c *engine.Config) {
	c.Budget = spill.Budget{MemoryBytes: o.MemoryBudget, FileBytes: o.MaxSpillBytes, Dir: o.SpillDir}
	t := o.Tuning
	c.Tuning = tree.Spec{
		LineBytes: lineBytes, NodeLines: t.NodeLines, GroupBytes: t.GroupBytes, LoadFill: t.LoadFill,
		NoInterpolation: t.NoInterpolation, NoPrefixSkip: t.NoPrefixSkip, NoPrefetch: t.NoPrefetch,
	}
}

func (o commonOptions) validate() error {
	switch t := o.Tuning; {
	case o.MemoryBudget != 0 && o.MemoryBudget < minMemoryBudget:
		return fmt.Errorf("MemoryBudget is %d; it must be 0 (no limit) or at least 1 MiB (%d)", o.MemoryBudget, minMemoryBudget)
	case o.SyncInterval != 0:
		return fmt.Errorf("SyncInterval is %v; it must be 0, since only a map from OpenFile is synced", o.SyncInterval)
	case o.MaxSpillBytes < 0:
		return fmt.Errorf("MaxSpillBytes is %d; it must be 0 (no limit) or positive", o.MaxSpillBytes)
	case o.MaxSpillBytes > 0 && o.MemoryBudget == 0:
		return fmt.Errorf("MaxSpillBytes is %d; it must be 0 unless there is a MemoryBudget", o.MaxSpillBytes)
	case t.NodeLines < 0 || t.NodeLines > arch.MaxNodeLines:
		return fmt.Errorf("Tuning.NodeLines is %d; it must be 0 (automatic) or 1 to %d", t.NodeLines, arch.MaxNodeLines)
	case t.GroupBytes < 0 || t.GroupBytes > tree.MaxGroupBytes:
		return fmt.Errorf("Tuning.GroupBytes is %d; it must be 0 (automatic) or up to 1 MiB (%d)", t.GroupBytes, tree.MaxGroupBytes)
	case o.MemoryBudget != 0 && int64(t.GroupBytes) > o.MemoryBudget/engine.MinBudgetGroups:
		return fmt.Errorf("Tuning.GroupBytes is %d; it must be at most an eighth of MemoryBudget (%d)", t.GroupBytes, o.MemoryBudget)
	case t.LoadFill != 0 && !(t.LoadFill >= minLoadFill && t.LoadFill <= 1):
		return fmt.Errorf("Tuning.LoadFill is %v; it must be 0 (the default) or 0.5 to 1", t.LoadFill)
	}
	return nil
}
