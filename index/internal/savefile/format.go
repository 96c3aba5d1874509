// Package savefile writes and reads the entries of a saved map or cache, in the
// format of docs/file-format.md. That format is a promise: see testdata.
//
// A file is a series of sections, each followed by the CRC-32C of all sections
// so far. A length is in an earlier section than the bytes that it counts, so it
// has been verified by the time it is used.
//
//	| magic, version | flags, 2 lengths | descriptions of K and V |
//	| count, 2 lengths | keys, values, expiries |    for each block
//	| 0, number of entries |
package savefile

import (
	"errors"
	"hash/crc32"
)

// ErrFormat means that the input is not a saved map, is in a newer version of
// the format, or holds other types.
var ErrFormat = errors.New("wrong file format")

const (
	// OpenFileMagic starts the file of a map that lives in one.
	OpenFileMagic = "\x89FPBF\r\n\x1a"
	// Magic starts every saved file.
	Magic   = "\x89FPBT\r\n\x1a"
	version = 2
	// namelessVersion differs only in its descriptions: see valueenc.Style.
	namelessVersion = 1

	// headBytes is the length of the three numbers that start the header's
	// second section, a block or the end.
	headBytes     = 12
	checksumBytes = 4
	expiryBytes   = 8

	maxDescriptionBytes = 1 << 20
	maxBlockEntries     = 4096
	// maxBlockBytes limits the keys and values of a block together.
	maxBlockBytes = 1 << 30
	maxEntryBytes = maxBlockBytes - fullBlockBytes
)

type flags uint32

const (
	keyCodecFlag flags = 1 << iota
	valueCodecFlag
	expiriesFlag
	knownFlags = keyCodecFlag | valueCodecFlag | expiriesFlag
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Batch is Len entries, as parallel arrays.
type Batch struct {
	Len int
	// Keys is the address of a [Len]K, and Values of a [Len]V.
	Keys, Values *byte
	// Expiries holds, in a cache's file, when each entry expires: nanoseconds
	// since the Unix epoch, or 0 for never.
	Expiries []int64
}
