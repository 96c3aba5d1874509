package index

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPrefixOfStrings(t *testing.T) {
	m := New[string, int]()
	for n := range uint32(3000) {
		m.Set(text(n), 0)
	}
	all := slices.Collect(m.Keys())
	for _, prefix := range []string{"", "a", "\xff", "\xff\xff", "a\xff", "\x00", "ab\x01", "zzz"} {
		want := slices.DeleteFunc(slices.Clone(all), func(k string) bool { return !strings.HasPrefix(k, prefix) })
		require.True(t, slices.Equal(want, slices.Collect(m.Prefix(prefix).Keys())), "prefix %q", prefix)
		clone := m.Clone()
		require.Equal(t, len(want), clone.Prefix(prefix).Clear())
		require.Equal(t, len(all)-len(want), clone.Len())
	}
}

func TestPrefixAndLeadingOfColumns(t *testing.T) {
	var m Map[row, int]
	for n := range uint32(3000) {
		m.Set(rowOf(n), 0)
	}
	matching := func(match func(row) bool) []row {
		return slices.DeleteFunc(slices.Collect(m.Keys()), func(r row) bool { return !match(r) })
	}
	probe := rowOf(1000)
	require.Equal(t, matching(func(r row) bool { return r.Tenant == probe.Tenant }), slices.Collect(m.Leading(probe, 1).Keys()))
	require.Equal(t, matching(func(r row) bool { return r.Tenant == probe.Tenant && r.Name == probe.Name }),
		slices.Collect(m.Leading(probe, 2).Keys()))
	require.Equal(t, m.Len(), m.Leading(probe, 0).Len())
	probe.Name = "a"
	require.Equal(t, matching(func(r row) bool { return r.Tenant == probe.Tenant && strings.HasPrefix(r.Name, "a") }),
		slices.Collect(m.Prefix(probe).Keys()))
}

func TestPrefixPanicsWhereItHasNoMeaning(t *testing.T) {
	type collated struct {
		Name string `index:"collate=en-US"`
	}
	coded := mustOpen(t, Options[uint32, int]{KeyCodec: descending{}})
	require.ErrorContains(t, Try(func() { coded.Prefix(1) }), "KeyCodec")
	require.Error(t, Try(func() { New[int, int]().Prefix(1) }))
	require.Error(t, Try(func() { new(Map[collated, int]).Prefix(collated{}) }))
	require.Error(t, Try(func() { New[string, int]().Leading("", 1) }))
	require.Error(t, Try(func() { new(Map[row, int]).Leading(row{}, 4) }))
}
