//go:build !linux

package osmem

func (plainFile) Probe(int64) Residence       { return Unknown }
func (plainFile) Allocate(int64, int64) error { return nil }
