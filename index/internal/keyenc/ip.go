package keyenc

import (
	"errors"
	"reflect"
	"slices"

	"github.com/fpbtree/fpbtree/internal/mem"
)

// A net.IP holds an IPv4 address in 4 bytes, or in 16 that start with these. It
// is stored in the longer form, which net.ParseIP gives.
const ipv4Lead = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff"

// isIP goes by name, since importing net would link its resolver into every program.
func isIP(t reflect.Type) bool { return t.PkgPath() == "net" && t.Name() == "IP" }

// longIP returns the 16-byte form of an IPv4 address, in room, or else ip itself.
func longIP(room *[ipv6Len]byte, ip []byte) []byte {
	if len(ip) != ipv4Len {
		return ip
	}
	copy(room[:], ipv4Lead)
	copy(room[len(ipv4Lead):], ip)
	return room[:]
}

// nilIfEmpty restores the net.IP that means no address.
func nilIfEmpty(ip []byte) []byte {
	if len(ip) == 0 {
		return nil
	}
	return ip
}

var errShortIP = errors.New("a net.IP of 1 to 3 bytes could begin an IPv4 or an IPv6 address: " +
	"give a bound as a whole address, and cut an IPv4 prefix from the 16-byte form, as in ip.To16()[:14]")

func hasIPColumn(columns []column) bool {
	return slices.ContainsFunc(columns, func(c column) bool {
		return c.kind == kindIP || c.kind == kindWholeIP || hasIPColumn(c.target)
	})
}

// hasShortIP reports whether the key at base holds an IP that can be read two ways.
func hasShortIP(columns []column, base *byte) bool {
	for i := range columns {
		c := &columns[i]
		first, count := mem.Add(base, c.offset), 0
		switch c.kind {
		case kindIP, kindWholeIP:
			if n := len(*mem.Cast[[]byte](first)); 0 < n && n < ipv4Len {
				return true
			}
		case kindPointer:
			if first = *mem.Cast[*byte](first); first != nil {
				count = 1
			}
		case kindTuple:
			count = c.length
		case kindList:
			list := mem.Cast[sliceHeader](first)
			first, count = list.first, list.length
		default:
		}
		for n := range count {
			if hasShortIP(c.target, mem.Add(first, n*c.stride)) {
				return true
			}
		}
	}
	return false
}
