package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func TestAGridMarksOnlyItsLosses(t *testing.T) {
	row := func(size string, ours, theirs float64) Row {
		return Row{Unit: NsPerOp, Cell: Cell{"get", size}, Series: []measure.Series{measure.Exact("ours", ours), measure.Exact("peer", theirs)}}
	}
	var out strings.Builder
	Section{Rows: []Row{row("10", 20, 10), row("1k", 10, 30)}}.grid().write(&out)
	assert.Equal(t, "operation peer unit n=10 n=1k get peer ns/op *0.500× 20.0 / 10.0 3.00× 10.0 / 30.0",
		strings.Join(strings.Fields(out.String()), " "))
}
