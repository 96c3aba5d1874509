package keyenc

import "time"

// secondsBeforeUnix separates year 1 from 1970. A Time counts from year 1, so
// its Unix seconds wrap around at the low end of its range; adding this wraps
// them back into the order of Time.Compare.
const secondsBeforeUnix = 62_135_596_800

func appendTime(dst []byte, t time.Time) []byte {
	dst = appendUint(dst, uint64(t.Unix()+secondsBeforeUnix)^signBit(8), 8)
	return appendUint(dst, uint64(t.Nanosecond()), 4)
}

func cutTime(src string, d direction) (t time.Time, rest string, ok bool) {
	seconds, rest, _ := cutUint(src, 8, d)
	nanoseconds, rest, ok := cutUint(rest, 4, d)
	t = time.Unix(int64(seconds^signBit(8))-secondsBeforeUnix, int64(nanoseconds)).UTC()
	return t, rest, ok && nanoseconds < uint64(time.Second)
}
