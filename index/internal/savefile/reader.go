package savefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/fpbtree/fpbtree/index/internal/valueenc"
	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// maxBatchBytes limits the arrays of a batch, unless one entry is larger.
const maxBatchBytes = 256 << 10

// Read reads one file, and no byte past its end, and returns how many bytes
// that was. It gives the entries to take in the order in which they were
// written, and stops at take's first error, which it returns as it is.
//
// A batch has passed its checksum, but the file is whole only if Read returns
// no error. The batch's arrays are on the heap and are reused; what the keys and
// values point to is the caller's to keep.
func Read(from io.Reader, schema Schema, take func(Batch) error) (int64, error) {
	l, err := schema.compile()
	if err != nil {
		return 0, err
	}
	r := reader{
		layout:   l,
		sections: sectionReader{from: from},
		keys:     columnReader{column: l.keys},
		values:   columnReader{column: l.values},
	}
	if err = r.readHeader(); err == nil {
		err = r.readBlocks(take)
	}
	return r.sections.offset, err
}

type reader struct {
	layout       layout
	sections     sectionReader
	keys, values columnReader
	expiries     []int64
}

func (r *reader) readHeader() error {
	if _, err := r.sections.fill(len(Magic)); err != nil {
		return err
	}
	if string(r.sections.buffer) == OpenFileMagic {
		return fmt.Errorf("%w: it is the file of a map that lives in one; use OpenFile", ErrFormat)
	}
	if string(r.sections.buffer) != Magic {
		return fmt.Errorf("%w: it starts with %q, not with the magic number of a saved map", ErrFormat, r.sections.buffer)
	}
	start, err := r.sections.finish(len(Magic) + 4)
	if err != nil {
		return err
	}
	saved := binary.LittleEndian.Uint32(start[len(Magic):])
	if saved < 1 || saved > version {
		return fmt.Errorf("%w: it has version %d, and this program reads versions 1 to %d", ErrFormat, saved, version)
	}
	h, err := r.sections.nextHead()
	if err != nil {
		return err
	}
	if longest := max(h.keyBytes, h.valueBytes); longest > maxDescriptionBytes {
		return corrupt(r.sections.start, "a type's description cannot have %d bytes", longest)
	}
	descriptions, err := r.sections.next(int(h.keyBytes + h.valueBytes))
	if err != nil {
		return err
	}
	if r.layout.flags&^flags(h.first)&keyCodecFlag != 0 {
		r.layout.dropKeyCodec()
		r.keys.column = r.layout.keys
	}
	r.layout.describe(saved)
	return r.layout.accept(flags(h.first), string(descriptions[:h.keyBytes]), string(descriptions[h.keyBytes:]))
}

func (r *reader) readBlocks(take func(Batch) error) error {
	for total := uint64(0); ; {
		h, err := r.sections.nextHead()
		if err != nil {
			return err
		}
		if h.first == 0 {
			// The end has one number in place of the two lengths.
			if claimed := uint64(h.keyBytes) | uint64(h.valueBytes)<<32; claimed != total {
				return corrupt(r.sections.start, "the file has %d entries and claims %d", total, claimed)
			}
			return nil
		}
		if err := r.readBlock(h, take); err != nil {
			return err
		}
		total += uint64(h.first)
	}
}

func (r *reader) readBlock(h head, take func(Batch) error) error {
	count, keyBytes, valueBytes := int(h.first), int(h.keyBytes), int(h.valueBytes)
	if h.first > maxBlockEntries || uint64(h.keyBytes)+uint64(h.valueBytes) > maxBlockBytes ||
		!r.keys.plan.Fits(count, keyBytes) || !r.values.plan.Fits(count, valueBytes) {
		return corrupt(r.sections.start, "a block cannot have %d entries in %d and %d bytes", h.first, h.keyBytes, h.valueBytes)
	}
	length := keyBytes + valueBytes
	if r.layout.hasExpiries() {
		length += count * expiryBytes
	}
	body, err := r.sections.next(length)
	if err != nil {
		return err
	}
	r.keys.rest, r.keys.end = body[:keyBytes], r.sections.start+int64(keyBytes)
	r.values.rest, r.values.end = body[keyBytes:][:valueBytes], r.keys.end+int64(valueBytes)
	expiries := body[keyBytes+valueBytes:]

	batchLen := max(maxBatchBytes/max(r.keys.plan.Size()+r.values.plan.Size(), 1), 1)
	for count > 0 {
		b := Batch{Len: min(count, batchLen)}
		count -= b.Len
		if b.Keys, err = r.keys.decode(b.Len, count == 0); err != nil {
			return err
		}
		if b.Values, err = r.values.decode(b.Len, count == 0); err != nil {
			return err
		}
		if r.layout.hasExpiries() {
			b.Expiries, expiries = r.cutExpiries(expiries, b.Len)
		}
		if err := take(b); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) cutExpiries(src []byte, n int) (expiries []int64, rest []byte) {
	r.expiries = r.expiries[:0]
	for i := range n {
		r.expiries = append(r.expiries, int64(binary.LittleEndian.Uint64(src[i*expiryBytes:])))
	}
	return r.expiries, src[n*expiryBytes:]
}

// A columnReader decodes the keys or the values of a block.
type columnReader struct {
	column
	rest  []byte        // not yet decoded
	end   int64         // the offset at which rest ends
	array reflect.Value // a slice that backs each batch
}

// decode returns the address of the next n, which may be the block's last.
func (c *columnReader) decode(n int, last bool) (*byte, error) {
	if !c.array.IsValid() || c.array.Len() < n {
		c.array = reflect.MakeSlice(reflect.SliceOf(c.t), n, n)
	} else if !c.plan.Verbatim() {
		c.array.Slice(0, n).Clear()
	}
	first, offset := mem.Elements(c.array), c.end-int64(len(c.rest))
	var err error
	switch c.rest, err = c.plan.CutArray(c.rest, first, n); {
	case errors.Is(err, valueenc.ErrOverflow):
		return nil, fmt.Errorf("%w: in the %ss from offset %d, %w", ErrFormat, c.noun, offset, err)
	case err != nil:
		return nil, corrupt(offset, "decoding the %ss from there: %w", c.noun, fault.Brief(err))
	case last && len(c.rest) > 0:
		return nil, corrupt(c.end-int64(len(c.rest)), "%d bytes follow a block's last %s", len(c.rest), c.noun)
	}
	return first, nil
}
