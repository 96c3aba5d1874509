package spill

// shrinkTo returns the size that the file should be cut to now: its present size,
// unless enough of its end is free. One cut takes about cutBytes
// at most, unless the file is empty or shrinks by whole segments.
func (f *file) shrinkTo(cutBytes int64) int64 {
	end := f.extents.end()
	if !f.shrinking.allows(end) {
		return f.size
	}
	if end == 0 {
		return 0
	}
	needed := f.offset(extent(end))
	roomy := needed + max(2*minGrowthBytes, needed/8)
	if f.size <= roomy {
		return f.size
	}
	if !f.system.PinnedByMappings() {
		return max(needed, f.roundUp(f.size-cutBytes))
	}
	for _, s := range f.segments { // such a file grows and shrinks by whole segments
		if f.offset(s.first) >= roomy {
			return f.offset(s.first)
		}
	}
	return f.offset(f.mappedEnd())
}

// shrink cuts off some of the free end of the file, and reports whether that
// has changed the addresses of the rest. A failure loses nothing but the space.
func (f *file) shrink(cutBytes int64) (remapped bool) {
	if f.shrinking.allows(f.extents.end()) {
		f.shrinking = backoff{}
	}
	size := f.shrinkTo(cutBytes)
	if size == f.size {
		return false
	}
	f.mapping.Lock()
	defer f.mapping.Unlock()
	_ = f.unmapFrom(extent(size / int64(f.extentBytes)))
	remapped = f.system.PinnedByMappings()
	if remapped {
		for i := range f.segments {
			_ = f.unmap(&f.segments[i])
		}
		defer f.remap()
	}
	if f.resize(size) != nil {
		f.shrinking.fail(f.extents.end())
	}
	return remapped
}

// remap maps every segment again. One that fails stays readable, by system calls.
func (f *file) remap() {
	f.unmapped = false
	for i := range f.segments {
		s := &f.segments[i]
		s.bytes, _ = f.system.Map(f.offset(s.first), int(f.offset(s.end-s.first)))
		f.unmapped = f.unmapped || s.bytes == nil
	}
}
