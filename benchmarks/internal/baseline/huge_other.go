//go:build !linux

package baseline

func adviseHugePages([]byte) {}
