package mapfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/fpbtree/fpbtree/index/internal/savefile"
	"github.com/fpbtree/fpbtree/index/internal/vfs"
	"github.com/fpbtree/fpbtree/index/internal/wal"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/wire"
	"github.com/fpbtree/fpbtree/simd"
	"github.com/fpbtree/fpbtree/spill"
)

// The header is three blocks: the magic number, and two copies of the root. The copies are written
// in turn, with a sync after each, so one is always sound and damage to either loses nothing.
const (
	magic      = savefile.OpenFileMagic
	version    = 1
	blockBytes = spill.HeaderBytes / 3
	// rootBytes is one sector. Every version starts it with the magic number and its own, and ends it with a checksum.
	rootBytes = 512
)

// root names the last checkpoint, and the log that follows it.
type root struct {
	// number is greater in a newer root.
	number uint64
	image  spill.Image
	// closed means that the checkpoint has everything, and session is then that of the last log.
	closed  bool
	session wal.Session
	mark    wal.Mark
}

func rootOffset(slot int) int64 { return int64(1+slot) * blockBytes }

func (r root) encode() []byte {
	le := binary.LittleEndian
	b := le.AppendUint32([]byte(magic), version)
	for _, n := range [...]uint32{r.image.GroupBytes, r.image.First, r.image.Stamp, r.mark.Checksum} {
		b = le.AppendUint32(b, n)
	}
	for _, n := range [...]uint64{r.number, r.image.Length, uint64(r.session), r.mark.Generation, uint64(r.mark.Offset)} {
		b = le.AppendUint64(b, n)
	}
	b = wire.AppendBool(b, r.closed)
	b = append(b, make([]byte, rootBytes-spill.SumBytes-len(b))...)
	return le.AppendUint32(b, simd.Checksum(0, b))
}

// parseRoot returns the zero root for one that is damaged.
func parseRoot(b []byte) (r root) {
	const sumAt = rootBytes - spill.SumBytes
	if string(b[:len(magic)]) != magic || binary.LittleEndian.Uint32(b[sumAt:]) != simd.Checksum(0, b[:sumAt]) {
		return r
	}
	from := wire.Reader{Name: "the file's root", Rest: b[len(magic):]}
	if v := from.Uint32(); v != version {
		fault.Fail(fmt.Errorf("%w: it has version %d, and this program reads version %d", savefile.ErrFormat, v, version))
	}
	r.image.GroupBytes, r.image.First, r.image.Stamp, r.mark.Checksum = from.Uint32(), from.Uint32(), from.Uint32(), from.Uint32()
	r.number, r.image.Length, r.session = from.Uint64(), from.Uint64(), wal.Session(from.Uint64())
	r.mark.Generation, r.mark.Offset, r.closed = from.Uint64(), int64(from.Uint64()), from.Bool()
	from.Expect(r.number < math.MaxInt64, "a number out of range")
	return r
}

// readRoots returns both copies, of which at least one is sound.
func readRoots(file vfs.File) (roots [2]root) {
	header := make([]byte, spill.HeaderBytes)
	n, err := file.ReadAt(header, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		fault.Fail(err)
	}
	startsWith := func(offset int64, prefix string) bool {
		return strings.HasPrefix(string(header[offset:][:rootBytes]), prefix)
	}
	switch {
	case startsWith(0, savefile.Magic):
		fault.Fail(fmt.Errorf("%w: it was written by Save; open a new file, and Load this one into it", savefile.ErrFormat))
	case n == 0:
		fault.Fail(fmt.Errorf("%w: it is empty; remove it to make a new map there", savefile.ErrFormat))
	case !startsWith(0, magic) && !startsWith(rootOffset(0), magic) && !startsWith(rootOffset(1), magic):
		fault.Fail(fmt.Errorf("%w: it starts with %q, not with the magic number of a map's file", savefile.ErrFormat, header[:min(n, len(magic))]))
	}
	for slot := range roots {
		roots[slot] = parseRoot(header[rootOffset(slot):][:rootBytes])
	}
	if roots == [2]root{} {
		fault.Corrupt("both of the file's roots are damaged or cut off")
	}
	return roots
}

// writeRoots makes a root durable in both slots, starting with that one.
func writeRoots(file vfs.File, r root, first int) error {
	for _, slot := range [...]int{first, 1 - first} {
		if _, err := file.WriteAt(r.encode(), rootOffset(slot)); err != nil {
			return fmt.Errorf("writing the file's root: %w", err)
		}
		if err := file.Sync(); err != nil {
			return fmt.Errorf("syncing the file's root: %w", err)
		}
	}
	return nil
}
