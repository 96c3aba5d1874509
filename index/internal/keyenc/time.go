package keyenc

import "time"

// secondsBeforeUnix separates year 1 from 1970. A Time counts from year 1, so
// its Unix seconds wrap around at the low end of its range; adding this wraps
// them back into the order of Time.Compare.
const secondsBeforeUnix = 62_135_596_800

// orderTime returns two numbers that sort as t does.
func orderTime(t time.Time) (seconds uint64, nanoseconds uint32) {
	return uint64(t.Unix()+secondsBeforeUnix) ^ 1<<63, uint32(t.Nanosecond())
}

func appendTime(dst []byte, t time.Time) []byte {
	seconds, nanoseconds := orderTime(t)
	return appendUint(appendUint(dst, seconds, 8), uint64(nanoseconds), 4)
}

func cutTime(src string, d direction) (t time.Time, rest string, ok bool) {
	seconds, rest, _ := cutUint(src, 8, d)
	nanoseconds, rest, ok := cutUint(rest, 4, d)
	t = time.Unix(int64(seconds^signBit(8))-secondsBeforeUnix, int64(nanoseconds)).UTC()
	return t, rest, ok && nanoseconds < uint64(time.Second)
}
