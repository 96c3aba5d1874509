package spill

import "math/bits"

// extent numbers a group-sized place in the file.
type extent uint32

// extentSet is a bitmap with no word of zeros at its end.
type extentSet []uint64

func (s extentSet) word(i int) uint64 {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func (s extentSet) has(e extent) bool { return s.word(int(e/64))&(1<<(e%64)) != 0 }

func (s extentSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s *extentSet) add(e extent) {
	for int(e/64) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[e/64] |= 1 << (e % 64)
}

func (s *extentSet) remove(e extent) {
	(*s)[e/64] &^= 1 << (e % 64)
	for len(*s) > 0 && (*s)[len(*s)-1] == 0 {
		*s = (*s)[:len(*s)-1]
	}
}

// end returns the extent after the last one in the set.
func (s extentSet) end() int {
	if len(s) == 0 {
		return 0
	}
	return (len(s)-1)*64 + bits.Len64(s[len(s)-1])
}

// extents records which extents are in use. It gives out the lowest free one,
// so the end of the file empties first.
type extents struct {
	// cold extents hold the tables' cold groups. kept ones belong to the last
	// checkpoint, and keeping ones to that which is under way.
	cold, kept, keeping extentSet
	// used counts the cold extents, and taken those in any of the sets.
	used, taken int
	lowest      int // no word before this one has a free bit
}

func (x *extents) overhead() int64 { return int64(cap(x.cold)+cap(x.kept)+cap(x.keeping)) * 8 }

func (x *extents) takenWord(i int) uint64 { return x.cold.word(i) | x.kept.word(i) | x.keeping.word(i) }

func (x *extents) isTaken(e extent) bool { return x.takenWord(int(e/64))&(1<<(e%64)) != 0 }

func (x *extents) lowestFree() extent {
	for ^x.takenWord(x.lowest) == 0 {
		x.lowest++
	}
	return extent(x.lowest*64 + bits.TrailingZeros64(^x.takenWord(x.lowest)))
}

func (x *extents) addTo(set *extentSet, e extent) {
	if !x.isTaken(e) {
		x.taken++
	}
	set.add(e)
}

func (x *extents) take(e extent) {
	x.addTo(&x.cold, e)
	x.used++
}

func (x *extents) free(e extent) {
	x.cold.remove(e)
	x.used--
	if !x.isTaken(e) {
		x.taken--
		x.lowest = min(x.lowest, int(e/64))
	}
}

// keepOnly ends a checkpoint: kept is now the last one's extents.
func (x *extents) keepOnly(kept extentSet) {
	x.kept, x.keeping, x.taken, x.lowest = kept, nil, 0, 0
	for i := range max(len(x.cold), len(x.kept)) {
		x.taken += bits.OnesCount64(x.takenWord(i))
	}
}

// end returns the extent after the last one that is taken.
func (x *extents) end() int { return max(x.cold.end(), x.kept.end(), x.keeping.end()) }
