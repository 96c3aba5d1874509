package spill

import (
	"encoding/binary"
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/spill/osmem"
	"github.com/fpbtree/fpbtree/spill/spilltest"
)

const mib = 1 << 20

var testGroupBytes = max(16<<10, os.Getpagesize())

// spyFile counts what is done to a file, and lets a test step in.
type spyFile struct {
	osmem.File
	writes, resizes, mappings int
	reads                     int
	readErr, writeErr         error
	onWrite                   func(bytes []byte) (lose bool)
}

func (f *spyFile) WriteAt(bytes []byte, offset int64) (int, error) {
	f.writes++
	if f.writeErr != nil {
		return 0, f.writeErr
	}
	if f.onWrite != nil && f.onWrite(bytes) {
		return len(bytes), nil
	}
	return f.File.WriteAt(bytes, offset)
}

func (f *spyFile) ReadAt(bytes []byte, offset int64) (int, error) {
	f.reads++
	if f.readErr != nil {
		return 0, f.readErr
	}
	return f.File.ReadAt(bytes, offset)
}

func (f *spyFile) Truncate(size int64) error {
	f.resizes++
	return f.File.Truncate(size)
}

func (f *spyFile) Map(offset int64, length int) ([]byte, error) {
	f.mappings++
	return f.File.Map(offset, length)
}

// openOn opens a table with a budget of that many groups, on a wrapped file.
func openOn(t *testing.T, groups int, wrap func(osmem.File) osmem.File) *Table {
	defer spilltest.Wrap(wrap)()
	table, err := OpenTable(testGroupBytes, Budget{MemoryBytes: int64(groups * testGroupBytes), Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, table.Close()) })
	return &table
}

func openSpied(t *testing.T, groups int) (*Table, *spyFile) {
	spy := new(spyFile)
	return openOn(t, groups, func(f osmem.File) osmem.File {
		spy.File = f
		return spy
	}), spy
}

// fill adds groups that each start with their own number.
func fill(table *Table, count int) []Group {
	groups := make([]Group, count)
	for i := range groups {
		groups[i] = table.Alloc(Data, testGroupBytes)
		binary.LittleEndian.PutUint32(bytesOf(table, groups[i]), uint32(groups[i]))
		table.Trim()
	}
	return groups
}

func bytesOf(table *Table, g Group) []byte {
	return unsafe.Slice(table.Read(g), testGroupBytes)
}

func requireIntact(t *testing.T, table *Table, groups []Group) {
	t.Helper()
	require.NoError(t, table.Attempt(table.Check))
	for _, g := range groups {
		require.Equal(t, uint32(g), binary.LittleEndian.Uint32(bytesOf(table, g)))
	}
}

func freeAll(table *Table, groups []Group) {
	for _, g := range groups {
		table.Free(g)
	}
	table.Trim()
}
