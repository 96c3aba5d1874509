package node

import "math"

// A streak is inserts into a leaf that each went just after the one before, as when a
// series appends at its own end, or each just before it. A full leaf with a streak is best
// split at the new key, since the keys that the streak has passed will get no more neighbours.
type streak struct {
	length uint16
	last   uint8 // the low bits of the last insert's slot
	step   uint8 // how far that was past the one before: 1 if keys ascend, and 0 if they descend
}

// LongestStreak is where a streak stops counting.
const LongestStreak = math.MaxUint16 - 1

// continuesAt reports whether an insert in a slot would continue the streak.
func (s *streak) continuesAt(slot int) bool { return uint8(slot)-s.last == s.step }

// note records an insert.
func (s *streak) note(slot int) {
	length := min(s.length, LongestStreak) + 1
	if !s.continuesAt(slot) {
		length = 0
	}
	s.length, s.last, s.step = length, uint8(slot), (uint8(slot)-s.last)&1
}

// Streak returns the length of the streak that an insert in a slot would continue, and whether it ascends.
func (l *Layout) Streak(n Node, slot int) (length int, ascends bool) {
	s := &l.trailer(n).streak
	if !s.continuesAt(slot) {
		return 0, false
	}
	return int(s.length), s.step == 1
}

// LastStreak returns the slot that a leaf's streak has reached, its length, and whether it ascends. In a leaf of over 256 keys the slot may be wrong.
func (l *Layout) LastStreak(n Node) (slot, length int, ascends bool) {
	s := &l.trailer(n).streak
	return int(s.last), int(s.length), s.step == 1
}

// SetStreak gives a leaf a streak that has reached a slot.
func (l *Layout) SetStreak(n Node, slot, length int, ascends bool) {
	s := streak{length: uint16(min(length, LongestStreak)), last: uint8(slot)}
	if ascends {
		s.step = 1
	}
	l.trailer(n).streak = s
}
