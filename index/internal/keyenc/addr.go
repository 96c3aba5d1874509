package keyenc

import "net/netip"

// An address starts with its length in bytes, which Addr.Compare looks at first.
const (
	zeroAddrLen = 0
	ipv4Len     = 4
	ipv6Len     = 16
)

func appendAddr(dst []byte, a netip.Addr) []byte {
	switch {
	case a.Is4():
		ip := a.As4()
		return append(append(dst, ipv4Len), ip[:]...)
	case a.Is6():
		ip := a.As16()
		return appendText(append(append(dst, ipv6Len), ip[:]...), clip(a.Zone()))
	default:
		return append(dst, zeroAddrLen)
	}
}

func cutAddr(src string, d direction) (a netip.Addr, rest string, ok bool) {
	length, rest, ok := cutUint(src, 1, d)
	switch length {
	case ipv4Len:
		var ip [ipv4Len]byte
		rest, ok = cutArray(ip[:], rest, d)
		return netip.AddrFrom4(ip), rest, ok
	case ipv6Len:
		var ip [ipv6Len]byte
		var zone string
		rest, _ = cutArray(ip[:], rest, d)
		zone, rest, ok = cutString(rest, d)
		return netip.AddrFrom16(ip).WithZone(zone), rest, ok
	default:
		return netip.Addr{}, rest, ok && length == zeroAddrLen
	}
}
