package valueenc

import (
	"encoding/binary"
	"errors"
	"sync"
	"time"
)

// A zoneKind is the first byte of any zone but UTC:
//
//	| kind | offset (varint) | abbreviation (string) | location's name (the rest) |
type zoneKind byte

const (
	fixedZone zoneKind = iota + 1 // has no name but its abbreviation
	namedZone
	localZone // time.Local, which may have a name too
)

func appendZone(dst []byte, t time.Time) []byte {
	location := t.Location()
	if location == time.UTC {
		return dst
	}
	kind, name := namedZone, location.String()
	abbreviation, offset := t.Zone()
	if location == time.Local {
		kind = localZone
	} else if name == abbreviation && neverChanges(t) {
		// Looked up by name, time.FixedZone("CET", 3600) would gain a summer time.
		kind, name = fixedZone, ""
	}
	dst = binary.AppendVarint(append(dst, byte(kind)), int64(offset))
	return append(appendString(dst, abbreviation), name...)
}

func neverChanges(t time.Time) bool {
	start, end := t.ZoneBounds()
	return start.IsZero() && end.IsZero()
}

// A zone holds the locations that a stored time may be in, the best first.
type zone struct {
	offset       int
	local        bool
	named, fixed *time.Location // named may be nil
}

// locate returns t in the first location that gives it the stored offset.
func (z *zone) locate(t time.Time) time.Time {
	switch {
	case z.local && z.agreesWith(t.Local()):
		return t.Local()
	case z.named != nil && z.agreesWith(t.In(z.named)):
		return t.In(z.named)
	default:
		return t.In(z.fixed)
	}
}

func (z *zone) agreesWith(t time.Time) bool {
	_, offset := t.Zone()
	return offset == z.offset
}

// knownZones spares each time a read of the zone database. The limits keep
// input from filling memory with it.
var knownZones = struct {
	sync.RWMutex
	byEncoding map[string]*zone
}{byEncoding: map[string]*zone{}}

const (
	maxKnownZones     = 4096
	maxKnownZoneBytes = 256
)

var utcZone = zone{fixed: time.UTC}

func decodeZone(src []byte) (*zone, error) {
	if len(src) == 0 {
		return &utcZone, nil
	}
	knownZones.RLock()
	z := knownZones.byEncoding[string(src)]
	knownZones.RUnlock()
	if z != nil {
		return z, nil
	}
	z, err := parseZone(src)
	if err != nil || len(src) > maxKnownZoneBytes {
		return z, err
	}
	knownZones.Lock()
	defer knownZones.Unlock()
	if len(knownZones.byEncoding) == maxKnownZones {
		clear(knownZones.byEncoding)
	}
	knownZones.byEncoding[string(src)] = z
	return z, nil
}

func parseZone(src []byte) (*zone, error) {
	kind := zoneKind(src[0])
	wideOffset, width := binary.Varint(src[1:])
	if kind < fixedZone || kind > localZone || width <= 0 {
		return nil, errors.New("a time's zone is malformed")
	}
	offset, err := narrow[int](uint64(wideOffset))
	if err != nil {
		return nil, err
	}
	abbreviation, name, err := cutString(src[1+width:])
	if err != nil {
		return nil, err
	}
	z := &zone{offset: offset, local: kind == localZone, fixed: time.FixedZone(string(abbreviation), offset)}
	if len(name) > 0 {
		z.named, _ = time.LoadLocation(string(name)) // a name unknown here leaves the offset
	}
	return z, nil
}
