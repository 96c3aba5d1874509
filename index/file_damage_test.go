package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/index/internal/mapfile"
	"github.com/fpbtree/fpbtree/index/internal/vfs/vfstest"
	"github.com/fpbtree/fpbtree/simd"
)

// These tests read the files by docs/open-file-format.md, and not through the code under test.
const (
	firstRootAt, secondRootAt, rootBytes = 4096, 8192, 512
	logStartsAt, logBlockBytes           = 4096, 64 << 10
	logHeaderBytes                       = 40
	crashLogPath                         = crashPath + logSuffix
)

var textStream = crashStream[string, string]{key: crashText, value: crashValue}

type diskFiles = map[string][]byte

// filesOfAMap returns those of one map: earlier, killed with every write synced, and closed.
func filesOfAMap(t require.TestingT) (earlier, killed, closed diskFiles, state digest) {
	disk, r := new(vfstest.Disk), rand.New(rand.NewPCG(1, 1))
	opts := textStream.options()
	m, err := openFile(disk, crashPath, &opts, mapfile.Config{}) // which takes no checkpoint by itself
	require.NoError(t, err)
	write := func(count int) {
		for range count {
			m.Set(crashText(r.IntN(1000)), crashValue(r.Uint64()))
			m.Delete(crashText(r.IntN(1000)))
		}
	}
	for round := range 5 {
		write(100)
		if round == 0 {
			earlier = disk.Files()
		}
		require.NoError(t, m.UnmarshalJSON([]byte(`{"a checkpoint":"follows"}`)))
	}
	write(30)
	m.Range(crashText(100), crashText(120)).Clear()
	killed, state = disk.Files(), digestOf(m.All())
	require.NoError(t, m.Close())
	return earlier, killed, disk.Files(), state
}

func with(files diskFiles, name string, data []byte) *vfstest.Disk {
	files = maps.Clone(files)
	files[name] = data
	if data == nil {
		delete(files, name)
	}
	return vfstest.With(files)
}

func TestDamageToAFileGivesTheRightDataOrAnError(t *testing.T) {
	_, killed, closed, want := filesOfAMap(t)
	r := rand.New(rand.NewPCG(crashSeed(), 2))
	harms := map[string]func(data []byte, at int) []byte{
		"flip": func(data []byte, at int) []byte { data[at] ^= 1 << r.IntN(8); return data },
		"cut":  func(data []byte, at int) []byte { return data[:max(at, 8)] },
		"zero": func(data []byte, at int) []byte {
			clear(data[at&^511:][:512])
			return data
		},
	}
	for _, files := range []diskFiles{killed, closed} {
		for name, sound := range files {
			for harm, apply := range harms {
				refused := 0
				for range scaled(200) {
					at := r.IntN(len(sound))
					for sound[at] == 0 {
						at = r.IntN(len(sound))
					}
					// Zeros over the very end of the log are what a crash before its last sync leaves.
					if harm == "zero" && name == crashLogPath && at/512 >= lastRecordAt(killed)/512 {
						continue
					}
					state, err := textStream.read(with(files, name, apply(slices.Clone(sound), at)))
					if err != nil {
						require.ErrorIs(t, err, ErrCorrupt, "%s %s at %d", harm, name, at)
						refused++
					} else {
						require.Equal(t, want, state, "%s %s at %d", harm, name, at)
					}
				}
				require.Positive(t, refused, "%s %s", harm, name)
			}
		}
	}
}

func TestEitherRootIsEnough(t *testing.T) {
	_, killed, closed, want := filesOfAMap(t)
	for _, files := range []diskFiles{killed, closed} {
		for _, lost := range [][]int{{0}, {firstRootAt}, {secondRootAt}, {0, firstRootAt}, {firstRootAt, secondRootAt}} {
			data := slices.Clone(files[crashPath])
			for _, at := range lost {
				clear(data[at:][:rootBytes])
			}
			state, err := textStream.read(with(files, crashPath, data))
			if lost[0] == firstRootAt && len(lost) == 2 {
				require.ErrorIs(t, err, ErrCorrupt)
			} else {
				require.NoError(t, err)
				require.Equal(t, want, state)
			}
		}
	}
}

func TestAFileAndALogThatDoNotBelongTogether(t *testing.T) {
	earlier, killed, closed, _ := filesOfAMap(t)
	_, another, _, _ := filesOfAMap(t)
	for cause, disks := range map[string][]*vfstest.Disk{
		"log is missing":          {with(killed, crashLogPath, nil)},
		"belongs to another file": {with(killed, crashLogPath, another[crashLogPath]), with(killed, crashLogPath, []byte{})},
		"an older copy":           {with(killed, crashLogPath, earlier[crashLogPath]), with(killed, crashPath, earlier[crashPath])},
		"is not this file's log": {
			with(killed, crashPath, nil), with(closed, crashLogPath, another[crashLogPath]), with(closed, crashLogPath, []byte("notes")),
		},
	} {
		for _, disk := range disks {
			before := disk.Files()
			_, err := textStream.read(disk)
			require.ErrorIs(t, err, ErrCorrupt)
			require.ErrorContains(t, err, cause)
			require.True(t, maps.EqualFunc(before, disk.Files(), bytes.Equal), cause)
		}
	}
}

// recordsOf returns the log's records from the root's mark on, in place. They all lie in one block.
func recordsOf(files diskFiles) (records [][]byte, start int) {
	le, root := binary.LittleEndian, files[crashPath][firstRootAt:]
	start = logStartsAt + int(le.Uint64(root[52:])%2)*logBlockBytes
	log := files[crashLogPath][start:]
	for tag := le.Uint64(log); le.Uint64(log) == tag; {
		length := logHeaderBytes + int(le.Uint32(log[24:]))
		if len(records) > 0 && le.Uint64(log[8:]) != le.Uint64(records[len(records)-1][8:])+1 {
			break
		}
		records, log = append(records, log[:length]), log[length:]
	}
	return records, start
}

// lastRecordAt returns where the last record with a body ends.
func lastRecordAt(files diskFiles) int {
	records, start := recordsOf(files)
	return start + len(bytes.Join(records[:len(records)-1], nil))
}

// FuzzOpenFile changes the root, the table or the log, and then makes the checksums fit.
func FuzzOpenFile(f *testing.F) {
	_, killed, _, _ := filesOfAMap(f)
	r := rand.New(rand.NewPCG(1, 3))
	for i := range scaled(900) {
		f.Add(uint8(i), uint16(r.Uint32()), []byte{[]byte{0, 1, 0xFF, byte(r.Uint32())}[r.IntN(4)], 0xFF, 0xFF, 0xFF}[:1+r.IntN(2)*r.IntN(4)])
	}
	f.Fuzz(func(t *testing.T, part uint8, at uint16, patch []byte) {
		le, files := binary.LittleEndian, vfstest.With(killed).Files()
		data := files[crashPath]
		root := data[firstRootAt:][:rootBytes]
		groupBytes, imageBytes := int(le.Uint32(root[12:])), int(le.Uint64(root[36:]))
		image := data[int(le.Uint32(root[16:]))*groupBytes:][:groupBytes]
		require.LessOrEqual(t, imageBytes, groupBytes-8)
		records, _ := recordsOf(files)
		switch part % 3 {
		case 0:
			copy(root[8+at%64:], patch)
		case 1:
			copy(image[int(at)%imageBytes:], patch)
		default:
			record := records[1+int(part/3)%(len(records)-1)]
			copy(record[int(at)%min(len(record), logHeaderBytes+20):], patch)
		}
		le.PutUint32(image[groupBytes-4:], simd.Checksum(le.Uint32(root[20:]), image[:groupBytes-4]))
		for i, offset := 1, len(records[0]); i < len(records); i, offset = i+1, offset+len(records[i]) {
			copy(records[i][28:32], records[i-1][36:])
			le.PutUint32(records[i][32:], simd.Checksum(0, records[i][logHeaderBytes:]))
			le.PutUint32(records[i][36:], simd.Checksum(uint32(offset), records[i][:36]))
		}
		le.PutUint32(root[rootBytes-4:], simd.Checksum(0, root[:rootBytes-4]))
		copy(data[secondRootAt:], root)

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := textStream.read(vfstest.With(files))
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(200*(len(data)+len(files[crashLogPath]))))
		if err != nil && !errors.Is(err, ErrFormat) {
			require.ErrorIs(t, err, ErrCorrupt)
		}
	})
}
