package node

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func emptyNode(l *Layout) Node {
	n := At((*byte)(unsafe.Pointer(&make([]uint64, l.Size()/8)[0])), 0)
	var r Run
	r.Reset(l)
	if l.extraPayloads > 0 {
		r.AddPayload()
	}
	l.Write(n, &r, 0, 0)
	return n
}

// Knots may be anything at all: they change the probes, and never the answer.
func TestWordSearchEqualsBinarySearch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kind, words := Word64, rapid.Int64()
		if rapid.Bool().Draw(t, "narrow") {
			kind, words = Word32, rapid.Int64Range(math.MinInt32, math.MaxInt32)
		}
		l := NewLayout(Shape{Kind: kind, PayloadBytes: 3, Inner: rapid.Bool().Draw(t, "inner")}, 4096)
		count := rapid.IntRange(0, 300).Draw(t, "count")
		keys := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(words, count, count).Draw(t, "keys"))))
		n := emptyNode(&l)
		for slot, word := range keys {
			require.NotNil(t, l.Insert(n, slot, Key{Word: word}, l.Room()))
		}
		knots := Knots{words.Draw(t, "low"), words.Draw(t, "high")}
		for _, word := range append(rapid.SliceOfN(words, 10, 10).Draw(t, "sought"), keys...) {
			want, _ := slices.BinarySearch(keys, word)
			for _, h := range []Hint{Hint(len(keys)), Hint(len(keys)) | curved} {
				var tally Tally
				require.Equal(t, want, l.SearchWord(n, h, word, knots))
				require.Equal(t, want, l.ProbeWord(n, h, word, knots, &tally))
				require.LessOrEqual(t, tally.Probes, 18, "twice the logarithm")
			}
		}
	})
}

// FuzzSlotted inserts each key of a list, or removes it if it is there.
func FuzzSlotted(f *testing.F) {
	f.Add([]byte("/usr/share/man,/usr/share/misc,/usr/share/man,/usr/,,/usr/share/m,/usr/share/m\x00,\xff\xff"), uint8(3))
	f.Add([]byte("abcdefgh1,abcdefgh2,abcdefgh,abcdefg,abcdefgh2,abcdefgh11,b,abcdefgh1"), uint8(20))
	// Enough churn to fill the node with removed tails.
	f.Add(bytes.Repeat([]byte("/a/key/that/is/long/1,/a/key/that/is/long/22,/a/b,/another/key/of/some/length,"), 21), uint8(0))
	f.Fuzz(func(t *testing.T, list []byte, options uint8) {
		const inline = 40
		l := NewLayout(Shape{Kind: Slotted, PayloadBytes: 1 + int(options%8), NoPrefixSkip: options&16 != 0, InlineBytes: inline}, 512)
		n := emptyNode(&l)
		var (
			model      [][]byte
			r, scratch Run
		)
		for key := range bytes.SplitSeq(list, []byte(",")) {
			key = key[:min(len(key), inline)]
			slot, found := slices.BinarySearchFunc(model, key, bytes.Compare)
			for _, tally := range []*Tally{nil, {}} {
				m := l.SearchBytes(n, l.Hint(n, Knots{}), key, 0, tally)
				require.Equal(t, slot, m.Slot)
				require.Equal(t, found, m.Equal)
			}
			r.Reset(&l)
			r.AddKey(Key{Bytes: key})
			r.AddPayload()
			if found {
				l.Remove(n, slot, 1)
				model = slices.Delete(model, slot, slot+1)
			} else if l.Insert(n, slot, Key{Bytes: key}, l.Room()) != nil || l.Splice(n, slot, 0, &r, &scratch) {
				*l.Payload(n, slot) = Payload(len(key))
				model = slices.Insert(model, slot, key)
			}
			require.Equal(t, len(model), l.Len(n))
			for slot, key := range model {
				require.Equal(t, string(key), string(l.AppendKey(nil, n, slot)))
				require.Equal(t, Payload(len(key)), *l.Payload(n, slot))
			}
		}
	})
}
