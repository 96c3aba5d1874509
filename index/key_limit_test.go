package index

import (
	"math"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/internal/allocs"
)

// checkOverlongKey checks that a key which is too long to store still lies between
// its neighbours, and that refusing it takes little memory.
func checkOverlongKey[K any](t *testing.T, below, long, above K) {
	t.Helper()
	m := mustOpen(t, Options[K, int]{})
	requireKeyOrder(t, m, below, above)
	_, _, err := m.TrySet(long, 2)
	require.ErrorIs(t, err, ErrTooLarge)
	require.Regexp(t, `at least \d{5} bytes`, err.Error())
	_, deleted := m.Delete(long)
	require.False(t, deleted)
	require.Equal(t, []int{0}, slices.Collect(m.To(long).Values()))
	_, ceiling, _ := m.Ceiling(long)
	require.Equal(t, 1, ceiling)
	require.Less(t, allocs.Bytes(func() {
		_, found, err := m.TryGet(long)
		require.True(t, !found && err == nil)
	}), 8*mib)
}

func TestOverlongKeysAreCutOffWhileEncoding(t *testing.T) {
	huge, nearLimit := strings.Repeat("m", 20*mib), strings.Repeat("m", 32<<10-8)
	checkOverlongKey(t, []string{nearLimit}, slices.Repeat([]string{huge[:mib]}, 8192), []string{nearLimit + "n"})
	checkOverlongKey(t, []string{"m", "m"}, slices.Repeat([]string{"m"}, mib), []string{"m", "n"})
	checkOverlongKey(t, [][]int8{{0}}, slices.Repeat([][]int8{make([]int8, mib)}, 8192), [][]int8{{1}})
	checkOverlongKey(t, [2]string{"a", nearLimit}, [2]string{"a", huge}, [2]string{"a", "n"})
	checkOverlongKey(t, net.ParseIP("6d00::"), net.IP(huge), net.ParseIP("6e00::"))
	zoned := netip.MustParseAddr("fe80::1").WithZone
	checkOverlongKey(t, zoned("m"), zoned(huge), zoned("n"))

	type reversed struct {
		Data []byte `index:"desc"`
		N    int
	}
	checkOverlongKey(t, reversed{[]byte{0, 1}, 0}, reversed{make([]byte, 20*mib), 0}, reversed{make([]byte, 10_000), 0})
	type marks struct {
		Marks []struct{}
		N     int8
	}
	checkOverlongKey(t, [2]marks{{N: 1}}, [2]marks{{N: 1}, {Marks: make([]struct{}, math.MaxInt)}}, [2]marks{{N: 2}})

	var paths Map[[]string, int]
	paths.Set([]string{nearLimit}, 0)
	require.Zero(t, paths.Prefix([]string{huge}).Len())
	require.Zero(t, paths.Range([]string{huge}, []string{huge, "a"}).Len())
}

func TestOverlongCollatedKeys(t *testing.T) {
	type word struct {
		Text string `index:"collate=cs-u-kn"`
	}
	checkOverlongKey(t, word{"M"}, word{strings.Repeat("m", 20*mib)}, word{"N"})
	checkOverlongKey(t, word{"v999"}, word{"v" + strings.Repeat("1", mib)}, word{"w"})
	// What decides the order may lie far past the limit, after characters that are not letters.
	checkOverlongKey(t, word{"ab"}, word{"a" + strings.Repeat("\x00", mib/4) + "c"}, word{"ad"})
	checkOverlongKey(t, word{"áb"}, word{"a" + strings.Repeat("\u0301", mib/4) + "b"}, word{"ac"})
	checkOverlongKey(t, word{"v1"}, word{"v" + strings.Repeat("0", mib) + "2"}, word{"v3"})
}

func TestSavedKeyThatClaimsTooManyElements(t *testing.T) {
	unlimited := NewFunc[[]struct{}, int](func(a, b []struct{}) int { return len(a) - len(b) })
	unlimited.Set(make([]struct{}, math.MaxInt/2+1), 1)
	saved, err := unlimited.MarshalBinary()
	require.NoError(t, err)
	var m Map[[]struct{}, int]
	require.ErrorIs(t, m.UnmarshalBinary(saved), ErrTooLarge)
	require.Zero(t, m.Len())
}
