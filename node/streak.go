package node

// A streak is inserts into a leaf that each went next to the one before, as when a
// series appends at its own end. A full leaf with a streak is best split at the
// new key, since the keys that the streak has passed will get no more neighbours.
//
// Its low bits are those of the last insert's slot, and the rest are its length.
type streak uint16

const (
	streakSlotBits = 6
	streakSlotMask = 1<<streakSlotBits - 1
	// LongestStreak is where a streak stops counting.
	LongestStreak = 1<<(16-streakSlotBits) - 1
)

func newStreak(slot, length int) streak {
	return streak(min(length, LongestStreak)<<streakSlotBits | slot&streakSlotMask)
}

// step returns how far a slot lies past the last insert's: 1 if keys are ascending, and 0 if descending.
func (s streak) step(slot int) int { return (slot - int(s)) & streakSlotMask }

// note records an insert.
func (s *streak) note(slot int) {
	length := int(*s>>streakSlotBits) + 1
	if s.step(slot) > 1 {
		length = 0
	}
	*s = newStreak(slot, length)
}

// Streak returns the length of the streak that an insert in a slot would continue, and whether it ascends.
func (l *Layout) Streak(n Node, slot int) (length int, ascends bool) {
	s := l.trailer(n).streak
	if s.step(slot) > 1 {
		return 0, false
	}
	return int(s >> streakSlotBits), s.step(slot) == 1
}

// SetStreak gives a leaf a streak that has reached a slot.
func (l *Layout) SetStreak(n Node, slot, length int) { l.trailer(n).streak = newStreak(slot, length) }
