package numbered

// A Store holds entries by their number, checks what it reads, and is safe for many goroutines.
type Store interface {
	Load(n int) error
	Get(i int) error
	Set(i int, version uint64) error
	Settle() error // finishes the background work
	Close() error
}

// A Scanner is a Store that also reads entries in order, and knows the size of its files.
type Scanner interface {
	Store
	Read(from, n int) error
	FileBytes() int64
}
