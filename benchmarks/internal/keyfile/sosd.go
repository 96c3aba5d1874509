package keyfile

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
)

// A SOSD file is a little-endian 64-bit count, then that many little-endian
// unsigned keys, all of 4 bytes or all of 8.
const sosdCountBytes = 8

// isSOSD looks for the high half of the count: no text has four zero bytes in a row.
func isSOSD(src *bufio.Reader) bool {
	head, err := src.Peek(sosdCountBytes)
	return err == nil && binary.LittleEndian.Uint64(head) <= math.MaxUint32
}

func (r *reader) readSOSD(src io.Reader) error {
	if r.columns != "" || r.separator != "" || r.skip >= 0 || r.types != "" && r.givenType(0) != Uint {
		return errors.New("is a SOSD file of uint64 keys: leave out -columns, -type, -separator and -skip")
	}
	var count uint64
	if err := binary.Read(src, binary.LittleEndian, &count); err != nil || count == 0 {
		return cmp.Or(err, errNoKeys)
	}
	// The count is not trusted with an allocation: the buffer grows as bytes arrive.
	body, err := io.ReadAll(io.LimitReader(src, int64(8*count+1)))
	if err != nil {
		return err
	}
	// Only its name tells a file of 8-byte keys cut in half from one of 4-byte keys.
	size := uint64(len(body))
	if size != 8*count && (size != 4*count || strings.Contains(filepath.Base(r.Path), "uint64")) {
		return fmt.Errorf("starts as a SOSD file of %d keys, but is cut short or goes on past them", count)
	}
	r.keys.Types = []Type{Uint}
	for key := range slices.Chunk(body, int(size/count)) {
		var wide [8]byte
		copy(wide[:], key)
		r.keys.Words = append(r.keys.Words, binary.LittleEndian.Uint64(wide[:]))
	}
	return nil
}
