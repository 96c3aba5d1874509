package node

// Cut divides a run of leaf entries into at most the given number of nearly even
// pieces that each fit a node. load estimates the whole run's load. Cut appends
// the end of each piece to ends, or returns nil if the run does not fit.
func (r *Run) Cut(ends []int, pieces, load int) []int {
	l, count := r.layout, r.Len()
	if l.shape.Kind != Slotted {
		if count > pieces*l.capacity {
			return nil
		}
		pieces = min(pieces, count)
		for i := 1; i <= pieces; i++ {
			ends = append(ends, i*count/pieces)
		}
		return ends
	}
	r.shared = r.shared[:0]
	for i := range count {
		r.shared = append(r.shared, r.sharedLen(max(i-1, 0), i+1))
	}
	// A piece's load depends on its prefix, so raise a limit until all fits.
	limit := load/pieces + load/max(count, 1)/2
	for step := l.room/32 + 1; ; limit, step = limit+step, step*3/2+1 {
		limit = min(limit, l.room)
		cut, from := ends, 0
		for ; from < count && len(cut)-len(ends) < pieces; cut = append(cut, from) {
			from = r.longestPiece(from, limit)
		}
		if from == count {
			return cut
		}
		if limit == l.room {
			return nil
		}
	}
}

// CutAt is Cut into two pieces, of which the first has that many keys.
func (r *Run) CutAt(ends []int, first int) []int {
	if max(r.Load(0, first), r.Load(first, r.Len())) > r.layout.room {
		return nil
	}
	return append(ends, first, r.Len())
}

// longestPiece returns the end of the longest piece from key from whose load
// is within limit. It takes at least one key.
func (r *Run) longestPiece(from, limit int) int {
	prefixLen, load := r.sharedLen(from, from+1), r.Load(from, from+1)
	for to := from + 1; to < len(r.ranges); to++ {
		if prefixLen == 0 || r.shared[to] >= prefixLen {
			load += r.layout.entryBytes + tailLen(int(r.ranges[to].length), prefixLen) + r.valueBytes(to, to+1)
		} else {
			prefixLen = r.shared[to]
			load = (to+1-from)*r.layout.entryBytes + prefixLen + r.storedBytes(from, to+1, prefixLen) + r.valueBytes(from, to+1)
		}
		if load > limit {
			return to
		}
	}
	return len(r.ranges)
}
