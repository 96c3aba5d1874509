package valueenc

import (
	"encoding/binary"
	"testing"
	"time"
	_ "time/tzdata" // the tests name zones

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func location(t *testing.T, name string) *time.Location {
	loaded, err := time.LoadLocation(name)
	require.NoError(t, err)
	return loaded
}

func stored[V any](t require.TestingT, v V) V {
	codec, err := For[V]()
	require.NoError(t, err)
	encoded, err := codec.Append(nil, v)
	require.NoError(t, err)
	decoded, err := codec.Decode(encoded)
	require.NoError(t, err)
	return decoded
}

func TestTimeKeepsItsLocation(t *testing.T) {
	type day time.Time
	eve := time.Date(2026, 3, 7, 9, 0, 0, 0, location(t, "America/New_York"))
	for _, got := range []time.Time{stored(t, eve), *stored(t, &eve), time.Time(stored(t, day(eve))), stored(t, event{Time: eve}).Time} {
		assert.Equal(t, 23*time.Hour, got.AddDate(0, 0, 1).Sub(eve))
	}
	assert.True(t, stored(t, time.Time{}.In(location(t, "Europe/London"))).IsZero())
	assert.Equal(t, time.Time{}, stored(t, time.Time{}))
	assert.Same(t, time.Local, stored(t, time.Now()).Location())

	locations := []*time.Location{
		time.UTC, time.Local, location(t, "Europe/London"), location(t, "Australia/Lord_Howe"), location(t, "Etc/GMT+5"),
		location(t, "CET"), time.FixedZone("CET", 3600), time.FixedZone("", -1), time.FixedZone("UTC", 100_000),
	}
	rapid.Check(t, func(t *rapid.T) {
		want := time.Unix(rapid.Int64Range(-1<<40, 1<<40).Draw(t, "seconds"), rapid.Int64Range(0, 1e9).Draw(t, "nanoseconds"))
		want = want.In(rapid.SampledFrom(locations).Draw(t, "location"))
		got := stored(t, want)
		require.Equal(t, want.Location().String(), got.Location().String())
		require.Equal(t, want.String(), got.String())
		require.Equal(t, want.AddDate(0, 6, 0).String(), got.AddDate(0, 6, 0).String())
	})
}

// epochIn returns the encoding of the Unix epoch in a zone abbreviated as XT.
func epochIn(kind zoneKind, offset int64, name string) []byte {
	zone := appendString(binary.AppendVarint([]byte{byte(kind)}, offset), "XT")
	return appendString(make([]byte, instantBytes), string(zone)+name)
}

func TestTimeFallsBackToItsOffset(t *testing.T) {
	codec := planned[time.Time](t)
	for _, src := range [][]byte{epochIn(namedZone, 60, "Asia/Tokyo"), epochIn(namedZone, 60, "No/Where"), epochIn(localZone, 60, "Local")} {
		got, err := codec.Decode(src)
		require.NoError(t, err)
		assert.Equal(t, "1970-01-01 00:01:00 +0001 XT", got.String())
	}
	got, err := codec.Decode(epochIn(localZone, 19800, "Asia/Kathmandu"))
	require.NoError(t, err)
	assert.NotEqual(t, "XT", got.Location().String(), "another machine's local zone is found by name")

	assert.ErrorContains(t, decodeError[time.Time](t, epochIn(9, 0, "")), "zone is malformed")
	assert.ErrorContains(t, decodeError[time.Time](t, []byte{11: 0xff, 12: 0}), "nanoseconds")
}

func TestKnownZonesAreLimited(t *testing.T) {
	for offset := range int64(maxKnownZones + 10) {
		require.NoError(t, decodeError[time.Time](t, epochIn(fixedZone, offset, "")))
	}
	assert.LessOrEqual(t, len(knownZones.byEncoding), maxKnownZones)
}
