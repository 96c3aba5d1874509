package savefile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/fpbtree/fpbtree/internal/fault"
	"github.com/fpbtree/fpbtree/internal/mem"
)

// fullBlockBytes is where a Writer ends a block. It is small enough for a block
// to be copied, summed and written while it is in the processor's cache.
const fullBlockBytes = 64 << 10

// A Writer writes one file. After an error, all calls return that error.
type Writer struct {
	layout
	to       io.Writer
	written  int64
	checksum uint32
	err      error
	total    uint64

	// out holds finished sections until the next flush.
	out []byte
	// The open block:
	count                               int
	keyBytes, valueBytes, blockExpiries []byte
}

// NewWriter returns a Writer, or says which type needs a codec. It writes
// nothing yet.
func NewWriter(to io.Writer, schema Schema) (*Writer, error) {
	l, err := schema.compile()
	if err != nil {
		return nil, err
	}
	if schema.Spilling {
		l.keys.plan, l.values.plan = l.keys.plan.ForSpilling(), l.values.plan.ForSpilling()
	}
	w := &Writer{layout: l, to: to}
	w.addSection([]byte(Magic), binary.LittleEndian.AppendUint32(nil, version))
	w.addHead(uint32(l.flags), len(l.keys.description), len(l.values.description))
	w.addSection([]byte(l.keys.description), []byte(l.values.description))
	return w, nil
}

// Written returns the number of bytes that the io.Writer has accepted.
func (w *Writer) Written() int64 { return w.written }

// Write adds entries. It keeps none of the batch's addresses, and the file does
// not depend on how the entries are divided into batches.
func (w *Writer) Write(b Batch) error {
	for done := 0; done < b.Len && w.err == nil; {
		n := min(b.Len-done, w.nextRun())
		w.err = w.add(b, done, n)
		if w.err != nil {
			break
		}
		done += n
		if w.count == maxBlockEntries || w.blockBytes() >= fullBlockBytes {
			w.endBlock()
			w.flush()
		}
	}
	return w.err
}

// Close ends the file. A file that was not closed does not load.
func (w *Writer) Close() error {
	if w.err == nil {
		w.endBlock()
		w.addSection(binary.LittleEndian.AppendUint64(make([]byte, 4, headBytes), w.total))
		w.flush()
	}
	return w.err
}

func (w *Writer) blockBytes() int { return len(w.keyBytes) + len(w.valueBytes) }

// nextRun returns how many entries can be added before the block may be full.
func (w *Writer) nextRun() int {
	if !w.keys.plan.Verbatim() || !w.values.plan.Verbatim() {
		return 1
	}
	entryBytes := max(w.keys.plan.Size()+w.values.plan.Size(), 1)
	return min(maxBlockEntries-w.count, (fullBlockBytes-w.blockBytes()+entryBytes-1)/entryBytes)
}

// add puts n entries of b, from start on, in the open block.
func (w *Writer) add(b Batch, start, n int) (err error) {
	end := w.blockBytes() + maxEntryBytes
	if w.keyBytes, err = w.keys.append(w.keyBytes, b.Keys, start, n, maxEntryBytes); err != nil {
		return err
	}
	if w.valueBytes, err = w.values.append(w.valueBytes, b.Values, start, n, end-w.blockBytes()); err != nil {
		return err
	}
	if w.hasExpiries() {
		for _, expiry := range b.Expiries[start : start+n] {
			w.blockExpiries = binary.LittleEndian.AppendUint64(w.blockExpiries, uint64(expiry))
		}
	}
	w.count += n
	return nil
}

func (c *column) append(dst []byte, array *byte, start, n, most int) ([]byte, error) {
	dst, err := c.plan.AppendArray(dst, mem.Add(array, start*c.plan.Size()), n, most)
	if err != nil {
		return nil, fmt.Errorf("encoding a %s: %w", c.noun, fault.Brief(err))
	}
	return dst, nil
}

func (w *Writer) endBlock() {
	if w.count == 0 {
		return
	}
	w.addHead(uint32(w.count), len(w.keyBytes), len(w.valueBytes))
	w.addSection(w.keyBytes, w.valueBytes, w.blockExpiries)
	w.total += uint64(w.count)
	w.count, w.keyBytes, w.valueBytes, w.blockExpiries = 0, w.keyBytes[:0], w.valueBytes[:0], w.blockExpiries[:0]
}

func (w *Writer) addHead(first uint32, keyBytes, valueBytes int) {
	var head [headBytes]byte
	binary.LittleEndian.PutUint32(head[0:], first)
	binary.LittleEndian.PutUint32(head[4:], uint32(keyBytes))
	binary.LittleEndian.PutUint32(head[8:], uint32(valueBytes))
	w.addSection(head[:])
}

func (w *Writer) addSection(parts ...[]byte) {
	start := len(w.out)
	for _, part := range parts {
		w.out = append(w.out, part...)
	}
	w.checksum = crc32.Update(w.checksum, castagnoli, w.out[start:])
	w.out = binary.LittleEndian.AppendUint32(w.out, w.checksum)
}

func (w *Writer) flush() {
	n, err := w.to.Write(w.out)
	w.written += int64(n)
	if err == nil && n < len(w.out) {
		err = io.ErrShortWrite
	}
	if err != nil {
		w.err = fmt.Errorf("writing at offset %d: %w", w.written, err)
	}
	w.out = w.out[:0]
}
