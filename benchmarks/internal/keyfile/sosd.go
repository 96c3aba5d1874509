package keyfile

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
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

func (r *reader) readSOSD(src io.Reader) ([]Column, error) {
	if r.Columns != "" || r.Separator != "" || r.Skip != nil || len(r.Types) > 1 || (len(r.Types) == 1 && r.Types[0] != Uint) {
		return nil, errors.New("is a SOSD file of uint64 keys: leave out -columns, -type, -separator and -skip")
	}
	var count uint64
	if err := binary.Read(src, binary.LittleEndian, &count); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errNoKeys
	}
	// The count is not trusted with an allocation: the buffer grows as bytes arrive.
	body, err := io.ReadAll(io.LimitReader(src, int64(8*count+1)))
	if err != nil {
		return nil, err
	}
	size := uint64(len(body))
	// Only its name tells a file of 8-byte keys cut in half from one of 4-byte keys.
	narrow := size == 4*count && !strings.Contains(filepath.Base(r.Path), "uint64")
	if size > 8*count {
		return nil, fmt.Errorf("starts as a SOSD file of %d keys, but goes on past their %d bytes", count, 8*count)
	}
	if !narrow && size < 8*count {
		return nil, fmt.Errorf("starts as a SOSD file of %d keys, but only %d bytes follow: it is cut short, or not SOSD", count, size)
	}
	keys := make([]uint64, count)
	for i := range keys {
		if narrow {
			keys[i] = uint64(binary.LittleEndian.Uint32(body[4*i:]))
		} else {
			keys[i] = binary.LittleEndian.Uint64(body[8*i:])
		}
	}
	return []Column{{Type: Uint, Uints: keys}}, nil
}
