package index

import "io"

// WriteTo writes the entries, as they were at one moment, in the saved-map
// format. It counts as a read; on a Concurrent map writers go on meanwhile. Keys
// and values must be plain data, unless the map has a codec for them.
func (m *Map[K, V]) WriteTo(w io.Writer) (int64, error) {
	return m.reader().Write("WriteTo", w)
}

// ReadFrom replaces the entries with those of one saved map, and reads no byte
// past its end. After any error the map is as it was. The map keeps its options,
// and must have the types and the codecs of the one that was saved. Saved keys
// that are equal in this map's order are an error.
func (m *Map[K, V]) ReadFrom(r io.Reader) (int64, error) {
	return m.writer().ReadFrom(r)
}

// Save is WriteTo a file, atomically and durably: after a crash the path holds the
// old file or the new one. A new file is private to its owner, and a replaced one
// keeps its access rights. Simultaneous saves to one file take turns.
func (m *Map[K, V]) Save(path string) error { return m.reader().Save(path) }

// Load is ReadFrom a file, which must hold nothing else.
func (m *Map[K, V]) Load(path string) error { return m.writer().LoadFile(path) }

// MarshalBinary, MarshalJSON and String have value receivers, so that encoders and
// fmt also find them on a Map that has no address, as in a built-in map's value.

// MarshalBinary returns the bytes that WriteTo writes.
func (m Map[K, V]) MarshalBinary() ([]byte, error) {
	return m.reader().MarshalBinary()
}

// UnmarshalBinary is Load of the bytes that MarshalBinary returned.
func (m *Map[K, V]) UnmarshalBinary(data []byte) error {
	return m.writer().UnmarshalBinary(data)
}

// MarshalJSON returns an object in key order if encoding/json takes K as a map
// key, and otherwise an array of [key, value] pairs. A key that would come back as
// another is an error.
func (m Map[K, V]) MarshalJSON() ([]byte, error) { return m.reader().MarshalJSON() }

// UnmarshalJSON takes either form, and adds its entries to those that are there,
// as for a built-in map. After an error, or for null, the map is as it was.
func (m *Map[K, V]) UnmarshalJSON(data []byte) error {
	return m.writer().UnmarshalJSON(data)
}

// String prints the map as fmt prints a built-in one, in key order. After 100
// entries it says how many more there are.
func (m Map[K, V]) String() string { return m.reader().String() }
