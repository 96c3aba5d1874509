package cache

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index"
)

type edition struct {
	Major int
	Pre   string
}

func (a edition) Compare(b edition) int {
	return cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(cmp.Or(a.Pre, "~"), cmp.Or(b.Pre, "~")))
}

// editionCodec has the order of edition.Compare, for one-digit numbers.
type editionCodec struct{}

func (editionCodec) Append(dst []byte, e edition) ([]byte, error) {
	return fmt.Append(dst, e.Major, cmp.Or(e.Pre, "~")), nil
}

func (editionCodec) Decode(src []byte) (edition, error) {
	return edition{int(src[0] - '0'), strings.TrimPrefix(string(src[1:]), "~")}, nil
}

func TestKeyWithItsOwnOrderNeedsACodec(t *testing.T) {
	_, err := New(Config[edition, int]{MaxCost: 1 << 20})
	require.ErrorContains(t, err, "it has a Compare method")
	require.ErrorContains(t, err, "Config.KeyCodec")

	// The first release saved this file, without a codec.
	c := open(t, Config[edition, int]{MaxCost: 1 << 20, KeyCodec: editionCodec{}})
	require.NoError(t, c.Load("testdata/v1/own-order.cache"))
	requireKeys(t, c.Keys(), edition{1, "alpha"}, edition{1, "beta"}, edition{1, ""}, edition{2, "rc"}, edition{2, ""})
}

func TestBothFormsOfAnIPAreOneCacheKey(t *testing.T) {
	checkSameKey(t, net.IP{10, 0, 0, 1}, net.ParseIP("10.0.0.1"))
}

func TestShortIPIsNoCacheBound(t *testing.T) {
	c := open(t, Config[net.IP, int]{MaxCost: 10})
	c.Set(net.IP{10, 1, 2, 3}, 1)
	require.ErrorContains(t, index.Try(func() { c.Range(net.IP{10}, net.IP{11}) }), "could begin an IPv4 or an IPv6 address")
	require.Equal(t, 1, c.Range(net.IP{10, 0, 0, 0}, net.IP{11, 0, 0, 0}).Clear())
}

func TestOverlongListIsNoCacheKey(t *testing.T) {
	c := open(t, Config[[]string, int]{MaxCost: 1 << 20})
	checkUnstorable(t, c, slices.Repeat([]string{strings.Repeat("m", 1<<20)}, 8192), index.ErrTooLarge)
}
