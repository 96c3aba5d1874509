// Package machine asks the operating system what Go cannot tell: the process's
// resident memory, its reads and writes, and what is in the page cache.
package machine

// IO counts a process's traffic with files.
type IO struct {
	BytesPassedToWrite int64
	BytesFromDisk      int64 // by reads, faults and read-ahead, but not from the page cache
}
