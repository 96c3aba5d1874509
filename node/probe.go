package node

// Tally counts the work of scalar searches.
type Tally struct {
	// Probes counts keys compared, and Bytes the bytes of slotted keys that
	// were looked at, up to and including the first that differed.
	Probes, Bytes int
}

func (t *Tally) compared(probes, bytes int) {
	if t != nil {
		t.Probes += probes
		t.Bytes += bytes
	}
}

// ProbeWord gives SearchWord's answer by comparing one key at a time, and counts
// the work in tally. It tries the interpolated slot, then steps of 1, 2, 4… until
// the word is bracketed, and then a binary search.
func (l *Layout) ProbeWord(n Node, h Hint, word int64, k Knots, tally *Tally) int {
	lo, hi := 0, h.Len() // the answer is in [lo, hi]
	less := func(slot int) bool {
		assertBracket(lo, slot, slot+1, hi)
		stored := l.Word(n, slot)
		tally.Probes++
		if l.shape.Kind == Slotted {
			tally.Bytes += headsShare(stored, word) + 1
		} else if stored == word { // words are distinct, heads are not
			lo = slot
		}
		if stored < word {
			lo = slot + 1
			return true
		}
		hi = slot
		return false
	}
	if h.interpolates() {
		up := less(min(k.interpolate(word, hi+l.extraPayloads), hi-1))
		for step := 1; lo < hi; step *= 2 {
			probe := max(hi-step, lo)
			if up {
				probe = min(lo+step, hi) - 1
			}
			if less(probe) != up {
				break
			}
		}
	}
	for lo < hi {
		less((lo + hi) / 2)
	}
	return lo
}
