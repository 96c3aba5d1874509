// Package index is an ordered map that is fast in memory and keeps working when
// its data outgrows it.
//
// A [Map] is a B+-tree of cache-line nodes in page groups. [New], or the zero
// value, gives an in-memory map, and [NewFunc] one with a comparison function.
// [Open] takes [Options]: a memory budget, beyond which cold groups spill to a
// scratch file; locking; and codecs. A [Span] is a live view of a range of keys,
// and a [Cursor] steps through a span in either direction.
//
// # Keys
//
// Integers, floats (ordered as by [cmp.Compare]), strings, []byte, time.Time and
// netip.Addr work as they are, named types too. So do structs, arrays and slices
// of those, of bool, of each other and of pointers to any of them. A struct is
// compared field by field; nil pointers sort first, and the tags `index:"desc"`
// and `index:"collate=en-US"` change a field's order. Arrays and slices are
// ordered as by [slices.Compare], and a nil slice is the same key as an empty one.
// A time.Time sorts by the wall clock, and comes back in UTC. Both forms of an
// IPv4 net.IP are one key, which comes back in 16 bytes.
//
// Keys are copied in, and may be up to 32 KiB once encoded. A string key that a
// map returns never changes, but may keep a whole leaf in memory: use
// strings.Clone on one that you keep for long.
//
// A struct with its own Compare, Cmp or Less method, and no index tag, is ordered
// and held as if that method had been passed to [NewFunc]. Under a budget, or as a
// field of another key, it is an error.
//
// Any other key or order needs [NewFunc] or, under a budget, a KeyCodec.
//
// # Values
//
// Without a budget any value works, as in a built-in map. With one, values are
// copied in and out, up to 64 MiB each, and must be plain data or have a
// ValueCodec. Plain data is numbers, bools, strings, time.Time (which keeps its
// location), types with MarshalBinary and UnmarshalBinary or with GobEncode and
// GobDecode, and arrays, slices, maps, pointers and structs of them. Interfaces,
// funcs, channels and recursive types are not.
//
// # Saving
//
// [Map.Save] writes all the entries to a file, and [Map.Load] reads them back.
// [OpenFile] gives a map that lives in a file, whose writes survive a crash.
// [Map.Transact] changes several keys together, on any map.
//
// A *Map also works with encoding/json, encoding/gob and fmt. Do not embed a Map
// in a struct: the struct would inherit those methods, and its other fields would
// be left out. A struct that holds a Map by value must be marshalled through
// a pointer.
//
// # Goroutines
//
// A map allows any number of readers or one writer, unless it is Concurrent.
// Two writers at once usually get a panic that says "concurrent map writes".
// The body of a loop over a map may call any of its methods: each step goes to
// the key that then follows the last one, with its current value.
//
// # Failures
//
// An operation fails on a closed map, an unreadable spill file, a key or value
// over the limit, or a codec's error. It then changes nothing.
// Methods with an error result, and cursors, report an [*Error]; the others
// panic with it, and [Try] turns that into an error.
package index
