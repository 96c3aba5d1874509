package keyenc

import (
	"errors"
	"reflect"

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

var errShortIPPrefix = errors.New("a net.IP of 1 to 3 bytes could begin an IPv4 or an IPv6 address: " +
	"cut an IPv4 prefix from the 16-byte form, as in ip.To16()[:14], or use Range")

// endsInShortIP reports whether the open column of a prefix is an IP that can be read two ways.
func endsInShortIP(prefix []column, base *byte) bool {
	c := &prefix[len(prefix)-1]
	switch p := mem.Add(base, c.offset); c.kind {
	case kindIP, kindWholeIP:
		n := len(*mem.Cast[[]byte](p))
		return 0 < n && n < ipv4Len
	case kindPointer:
		target := *mem.Cast[*byte](p)
		return target != nil && endsInShortIP(c.target, target)
	case kindTuple:
		return endsInShortIP(c.target, p)
	default:
		return false
	}
}
