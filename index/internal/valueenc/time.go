package valueenc

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"time"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// isTime reports whether t is time.Time or is defined from it.
func isTime(t reflect.Type) bool { return definedFrom(t, reflect.TypeFor[time.Time]()) }

// A timeCoder stores a time with its location, which Time.MarshalBinary drops:
//
//	| Unix seconds (8) | nanoseconds (4) | zone (a string, empty for UTC) |
type timeCoder struct{}

const (
	secondsBytes = 8
	instantBytes = secondsBytes + 4
	minTimeBytes = instantBytes + 1
)

func (timeCoder) append(dst []byte, v *byte, _ room) ([]byte, error) {
	t := *mem.Cast[time.Time](v)
	dst = binary.LittleEndian.AppendUint64(dst, uint64(t.Unix()))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(t.Nanosecond()))
	var room [64]byte
	return appendString(dst, mem.String(appendZone(room[:0], t))), nil
}

func (timeCoder) cut(src []byte, v *byte) ([]byte, error) {
	if len(src) < minTimeBytes {
		return nil, errShort
	}
	seconds, nanoseconds := binary.LittleEndian.Uint64(src), binary.LittleEndian.Uint32(src[secondsBytes:])
	if nanoseconds >= uint32(time.Second) {
		return nil, fmt.Errorf("a time cannot have %d nanoseconds", nanoseconds)
	}
	encodedZone, rest, err := cutString(src[instantBytes:])
	if err != nil {
		return nil, err
	}
	z, err := decodeZone(encodedZone)
	if err != nil {
		return nil, err
	}
	*mem.Cast[time.Time](v) = z.locate(time.Unix(int64(seconds), int64(nanoseconds)))
	return rest, nil
}
