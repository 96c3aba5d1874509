package index

import (
	"net"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

type hostAndPort struct {
	IP   net.IP
	Port int
}

// checkOneAddress checks that both forms of an address make the same key, which comes back in the longer form.
func checkOneAddress[K any](t *testing.T, budget int64, keyOf func(net.IP) K) {
	t.Helper()
	long := net.ParseIP("10.0.0.1")
	short := long.To4()
	m := mustOpen(t, Options[K, int]{MemoryBudget: budget})
	m.Set(keyOf(short), 1)
	old, replaced := m.Set(keyOf(long), 2)
	require.True(t, replaced && old == 1)
	require.Equal(t, []K{keyOf(long)}, slices.Collect(m.Keys()))
	require.Equal(t, 2, m.GetMany([]K{keyOf(short), keyOf(long)}, make([]int, 2), nil))
	require.Equal(t, 1, m.From(keyOf(short)).To(keyOf(short)).Len())
	_, deleted := m.Delete(keyOf(short))
	require.True(t, deleted)
}

func TestBothFormsOfAnIPAreOneKey(t *testing.T) {
	type reversed struct {
		IP *net.IP `index:"desc"`
	}
	eachStorage(t, func(t *testing.T, budget int64) {
		checkOneAddress(t, budget, func(ip net.IP) net.IP { return ip })
		checkOneAddress(t, budget, func(ip net.IP) hostAndPort { return hostAndPort{ip, 80} })
		checkOneAddress(t, budget, func(ip net.IP) reversed { return reversed{&ip} })
		checkOneAddress(t, budget, func(ip net.IP) []net.IP { return []net.IP{ip, nil, ip} })
		checkOneAddress(t, budget, func(ip net.IP) [2]net.IP { return [2]net.IP{ip, ip} })
	})
	var plain Map[[]byte, int]
	requireKeyOrder[[]byte](t, &plain, net.ParseIP("10.0.0.1"), net.ParseIP("10.0.0.1").To4())
}

func TestPrefixOfAnIP(t *testing.T) {
	ip := net.ParseIP
	var m Map[net.IP, int]
	requireKeyOrder(t, &m, nil, ip("::1"), ip("10.1.0.1"), ip("10.1.2.3"), ip("10.2.0.0"), ip("2001:db8::1"))
	require.Equal(t, 6, m.Prefix(nil).Len())
	require.Equal(t, []int{2, 3}, slices.Collect(m.Prefix(ip("10.1.0.0")[:14]).Values()))
	require.Equal(t, []int{3}, slices.Collect(m.Prefix(net.IP{10, 1, 2, 3}).Values()))
	require.Equal(t, []int{5}, slices.Collect(m.Prefix(ip("2001:db8::")[:6]).Values()))
	require.ErrorContains(t, Try(func() { m.Prefix(net.IP{10, 1}) }), "could begin an IPv4 or an IPv6 address")

	type route struct{ Hops *[2]net.IP }
	var routes Map[route, int]
	routes.Set(route{&[2]net.IP{{9, 0, 0, 1}, {10, 1, 2, 3}}}, 0)
	require.Equal(t, 1, routes.Prefix(route{&[2]net.IP{ip("9.0.0.1"), ip("10.1.0.0")[:14]}}).Len())
	require.Zero(t, routes.Prefix(route{}).Len())
	require.ErrorContains(t, Try(func() { routes.Prefix(route{&[2]net.IP{1: {10}}}) }), "To16")
}

// checkShortBound checks that each call that seeks a place refuses a short address, wherever a key holds it.
func checkShortBound[K any](t *testing.T, budget int64, keyOf func(net.IP) K) {
	t.Helper()
	const cause = "could begin an IPv4 or an IPv6 address"
	short, lo, hi := keyOf(net.IP{10}), keyOf(net.IP{10, 0, 0, 0}), keyOf(net.IP{11, 0, 0, 0})
	m := mustOpen(t, Options[K, int]{MemoryBudget: budget})
	m.Set(keyOf(net.IP{10, 1, 2, 3}), 1)
	for i, call := range []func(){
		func() { m.Range(short, hi) }, func() { m.Range(lo, short) },
		func() { m.From(short) }, func() { m.Above(short) }, func() { m.To(short) }, func() { m.From(lo).Below(short) },
		func() { m.Floor(short) }, func() { m.Ceiling(short) }, func() { m.Rank(short) },
	} {
		require.ErrorContains(t, Try(call), cause, "call %d", i)
	}
	cursor := m.Cursor()
	require.False(t, cursor.Seek(short))
	require.ErrorContains(t, cursor.Err(), cause)
	require.True(t, cursor.Seek(lo))
	require.Equal(t, 1, m.Range(lo, hi).Len())

	m.Set(short, 2) // as a key it is only some bytes, and a loop that writes goes on from it
	for k := range m.Keys() {
		m.Delete(k)
	}
	require.Zero(t, m.Len())
}

func TestShortIPIsNoBound(t *testing.T) {
	type optional struct{ IP *net.IP }
	eachStorage(t, func(t *testing.T, budget int64) {
		checkShortBound(t, budget, func(ip net.IP) net.IP { return ip })
		checkShortBound(t, budget, func(ip net.IP) hostAndPort { return hostAndPort{ip, 80} })
		checkShortBound(t, budget, func(ip net.IP) optional { return optional{&ip} })
		checkShortBound(t, budget, func(ip net.IP) []net.IP { return []net.IP{nil, ip, nil} })
		checkShortBound(t, budget, func(ip net.IP) [3]net.IP { return [3]net.IP{1: ip} })
	})
}

func TestReleasedFilesOfIPs(t *testing.T) {
	ip := net.ParseIP
	eachStorage(t, func(t *testing.T, budget int64) {
		requireKeptFile(t, "ip", mustOpen(t, Options[net.IP, int]{MemoryBudget: budget}),
			ip("::1"), ip("9.0.0.1"), ip("10.0.0.1"), ip("11.0.0.1"), ip("2001:db8::1"))
		requireKeptFile(t, "ip-column", mustOpen(t, Options[hostAndPort, int]{MemoryBudget: budget}),
			hostAndPort{ip("9.0.0.1"), 80}, hostAndPort{ip("10.0.0.1"), 80}, hostAndPort{ip("10.0.0.1"), 443})

		// Only []byte keys can hold both forms of one address.
		requireKeptFile[[]byte](t, "ip-both-forms", mustOpen(t, Options[[]byte, int]{MemoryBudget: budget}), ip("10.0.0.1"), ip("10.0.0.1").To4())
		m := mustOpen(t, Options[net.IP, int]{MemoryBudget: budget})
		m.Set(ip("::1"), 0)
		require.ErrorContains(t, m.Load("testdata/v1/ip-both-forms.fpb"), "10.0.0.1")
		requireRankedKeys(t, m, ip("::1"))
	})
}
