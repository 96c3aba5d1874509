package node

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
)

// requireWalkFindsEachSlot seeks every key and every gap, in a leaf of each length.
func requireWalkFindsEachSlot[W int32 | int64](t *testing.T, walk func(*Route, *Walk, int)) {
	const mostKeys = 300
	var leaf [mostKeys + window]W
	addresses := [256]unsafe.Pointer{unsafe.Pointer(&leaf)}
	chunk := unsafe.Pointer(&addresses)
	level := Level{PayloadBytes: int(unsafe.Sizeof(leaf[0]))} // each key is its own payload
	for count := range mostKeys {
		for slot := range leaf {
			leaf[slot] = W(2*slot - count)
			if slot >= count {
				leaf[slot] = -mostKeys // which would pass for a lesser key if it were read
			}
		}
		for _, flags := range []Child{0, Child(curved) << childHintShift} {
			for i := range 2*count + 1 {
				var step Step
				w := Walk{Key: int64(i - count - 1), Low: -mostKeys, High: mostKeys, At: Child(count)<<childHintShift | flags, Level: &level}
				walk(&Route{Groups: &chunk, Step: &step}, &w, 1)
				if isKey := i%2 == 1; step.Slot != i/2 || (w.Payload == (*Payload)(unsafe.Pointer(&leaf[i/2]))) != isKey {
					require.Failf(t, "wrong slot", "key %d among %d: slot %d, payload %p", w.Key, count, step.Slot, w.Payload)
				}
			}
		}
	}
}

func TestWalkFindsEachSlot(t *testing.T) {
	if !hasAssembly {
		t.Skip("this processor has no walk")
	}
	requireWalkFindsEachSlot[int32](t, (*Route).Walk32)
	requireWalkFindsEachSlot[int64](t, (*Route).Walk64)
}
