package savefile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/fpbtree/fpbtree/internal/fault"
)

// trustedBytes is how much memory a length gets before its bytes have arrived.
const trustedBytes = 2 * fullBlockBytes

// A sectionReader reads sections and verifies them. It never reads ahead.
type sectionReader struct {
	from     io.Reader
	offset   int64 // bytes read
	start    int64 // of the latest section
	checksum uint32
	buffer   []byte
}

// next returns a section of n bytes, which is valid until the next call.
func (r *sectionReader) next(n int) ([]byte, error) {
	r.start, r.buffer = r.offset, r.buffer[:0]
	return r.finish(n)
}

// finish is next for a section whose first bytes may be in the buffer.
func (r *sectionReader) finish(n int) ([]byte, error) {
	switch complete, err := r.fill(n + checksumBytes); {
	case err != nil:
		return nil, err
	case !complete:
		return nil, corrupt(r.offset, "the file ends too soon: %w", io.ErrUnexpectedEOF)
	}
	r.checksum = crc32.Update(r.checksum, castagnoli, r.buffer[:n])
	if r.checksum != binary.LittleEndian.Uint32(r.buffer[n:]) {
		return nil, corrupt(r.start, "the %d bytes from there fail their checksum", len(r.buffer))
	}
	return r.buffer[:n:n], nil
}

// fill reads until the buffer holds n bytes or the input ends. The buffer grows
// in step with the bytes that really come.
func (r *sectionReader) fill(n int) (complete bool, err error) {
	for len(r.buffer) < n {
		have := len(r.buffer)
		step := min(n-have, max(have, trustedBytes))
		r.buffer = slices.Grow(r.buffer, step)
		got, err := io.ReadFull(r.from, r.buffer[have:have+step])
		r.buffer, r.offset = r.buffer[:have+got], r.offset+int64(got)
		switch err {
		case nil:
		case io.EOF, io.ErrUnexpectedEOF:
			return false, nil
		default:
			return false, fmt.Errorf("reading at offset %d: %w", r.offset, err)
		}
	}
	return true, nil
}

// A head is a section of three numbers.
type head struct{ first, keyBytes, valueBytes uint32 }

func (r *sectionReader) nextHead() (head, error) {
	b, err := r.next(headBytes)
	if err != nil {
		return head{}, err
	}
	return head{binary.LittleEndian.Uint32(b), binary.LittleEndian.Uint32(b[4:]), binary.LittleEndian.Uint32(b[8:])}, nil
}

func corrupt(offset int64, format string, args ...any) error {
	return fmt.Errorf("%w at offset %d: %w", fault.ErrCorrupt, offset, fmt.Errorf(format, args...))
}
