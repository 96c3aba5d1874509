package durable

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/contender"
	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func TestMain(m *testing.M) {
	ExitIfChild()
	m.Run()
}

func TestEveryWorkloadReportsAndLeavesNoFiles(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux")
	}
	plan := Plan{Entries: 8000, Budget: 1 << 20, Spell: time.Millisecond, Workloads: Workloads, Dir: t.TempDir()}
	section, err := Run(t.Context(), measure.Runner{Rounds: 2}, plan)
	require.NoError(t, err)
	reported := map[Workload]bool{}
	for _, row := range section.Rows {
		name, _, _ := strings.Cut(row.Name, "/")
		reported[Workload(name)] = true
		for _, series := range row.Series {
			require.NotEmpty(t, series.Values, row.Name)
		}
	}
	require.Len(t, reported, len(Workloads))
	left, err := os.ReadDir(plan.Dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAChildsFailureIsReported(t *testing.T) {
	b := bench[recordKey, recordValue]{Plan: Plan{Budget: 1, Dir: t.TempDir()}, ctx: t.Context(), workload: "recover"}
	_, err := b.runChild(contender.Fpbtree, 0, 0)
	require.ErrorContains(t, err, "MemoryBudget")
}
