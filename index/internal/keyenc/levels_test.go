package keyenc

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTextInPiecesHasTheKeyOfTheWhole(t *testing.T) {
	// Runs of what has no weight keep the key short, so that every level and cut counts.
	parts := []string{"c", "h", "ch", "é", "e\u0301", "\u0323", "A", "中", "-", " ", "0", "12", "٤", "\xff", "dzs", "เก"}
	for _, tag := range strings.Fields("cs hu en-u-kn fr-CA th zh-Hant en-u-ks-level1 en-u-ks-level2 en-u-ka-shifted-ks-level4-kb-kn") {
		c, err := newCollation(tag)
		require.NoError(t, err)
		w := c.collators.Get().(*collator)
		random := rand.New(rand.NewPCG(1, 2))
		for trial := range 4 {
			var text strings.Builder
			for range 3 {
				text.WriteString(strings.Repeat("\x00", max(pieceBytes-text.Len()%pieceBytes-random.IntN(40), 0)))
				for range 40 + trial/3*8000 {
					text.WriteString(parts[random.IntN(len(parts))])
				}
			}
			want := clip(string(w.key(text.String())))
			require.True(t, want == clip(string(w.keyByLevels(text.String()))), "collate=%s, trial %d", tag, trial)
		}
	}
}
