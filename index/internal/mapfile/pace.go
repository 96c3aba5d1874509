package mapfile

import "time"

// A checkpoint is due when the log is long, when replaying it would take long, or when
// the file holds much for the last checkpoint alone. Pressure is the greatest of the
// three, as a share of its limit: at 1 one begins, and from 2 on writers are slowed.
const (
	// The log may be a twelfth of the data, and the held extents a sixth, within these limits.
	logShare, leastLogBytes, mostLogBytes = 12, 1 << 20, 64 << 20
	heldShare, leastHeldBytes             = 6, 1 << 20

	// mostReplayCost is about half a second. Its unit is the time of a small change in memory.
	mostReplayCost, promotionCost, bytesPerCost = 600_000, 30, 256

	// A write waits for delayPerPressure times the excess, and never so long that it stands out.
	slowingPressure, delayPerPressure, mostDelay = 2, 20 * time.Millisecond, 20 * time.Millisecond
)

// backlog is what has been logged since the last checkpoint that is durable.
type backlog struct {
	bytes, changes int64
	// promotions is the table's count at that checkpoint.
	promotions uint64
}

func logLimit(liveBytes int64) int64 {
	return min(max(liveBytes/logShare, leastLogBytes), mostLogBytes)
}

func (f *File) expectedLogBytes() int64 {
	if f.keeper.idle {
		return 0
	}
	live, _ := f.m.Table().HeldBack()
	return logLimit(live) / max(f.Eagerness, 1)
}

func (f *File) pressure() float64 {
	table, b := f.m.Table(), f.backlog
	live, held := table.HeldBack()
	cost := b.changes + b.bytes/bytesPerCost + int64(table.Promotions()-b.promotions)*promotionCost
	return float64(max(f.Eagerness, 1)) * max(
		float64(b.bytes)/float64(logLimit(live)),
		float64(held)/float64(max(live/heldShare, leastHeldBytes)),
		float64(cost)/mostReplayCost)
}

// afterWrite starts any background work that is due, and returns how long the writer must wait for it.
func (f *File) afterWrite() (delay time.Duration) {
	k := &f.keeper
	k.writes++
	k.idle = false
	pressure := f.pressure()
	if f.running == nil && pressure >= 1 && k.mayTry() {
		f.m.Table().GrowAhead()
		_ = f.begin() // Err reports it
	}
	f.NoteFreed()
	if f.running == nil || pressure <= slowingPressure || f.Eagerness > 0 {
		return 0
	}
	return time.Duration(min(pressure-slowingPressure, float64(mostDelay/delayPerPressure)) * float64(delayPerPressure))
}
