// Package index is an ordered map that is fast in memory and keeps working when
// its data outgrows it.
//
// A [Map] is a B+-tree of cache-line nodes in page groups. [New], or the zero
// value, gives an in-memory map. [Open] takes [Options]: a memory budget, beyond
// which cold groups spill to a scratch file; locking; and codecs. A [Span] is a
// live view of a range of keys, and a [Cursor] walks one step by step.
//
// # Keys
//
// Integers, floats (ordered as by [cmp.Compare]), strings, []byte, [N]byte,
// time.Time and netip.Addr work as they are, named types too. So do structs of
// those, of bool, of other such structs and of pointers to any of them, which
// are compared field by field; nil sorts first, and the tags `index:"desc"` and
// `index:"collate=en-US"` change a field's order. Any other key needs a
// KeyCodec. Keys are copied in, and may be up to 32 KiB once encoded.
//
// # Values
//
// Without a budget any value works, as in a built-in map. With one, values are
// copied in and out, up to 64 MiB each: pointer-free types, strings, []byte and
// types with MarshalBinary and UnmarshalBinary as they are, and others through
// a ValueCodec.
//
// # Goroutines
//
// A map allows any number of readers or one writer, unless it is Concurrent.
// The body of a loop over a map may call any of its methods: each step goes to
// the key that then follows the last one, with its current value.
//
// # Failures
//
// Where no answer can be given (a closed map, an unreadable spill file, a key
// or value over the limit, a codec's error) the operation changes nothing.
// Methods with an error result, and cursors, report an [*Error]; the others
// panic with it, and [Try] turns that into an error.
package index
