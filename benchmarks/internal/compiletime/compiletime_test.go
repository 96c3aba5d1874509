package compiletime

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func TestGeneratedPackagesCompile(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the compiler")
	}
	for _, l := range libraries {
		_, err := l.build(t.Context(), t.TempDir(), len(keyTypes))
		require.NoError(t, err)
	}
}

func TestOutsideTheModuleTheErrorSaysWhereToRun(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := Run(t.Context(), measure.Runner{Rounds: 1}, t.TempDir(), 1)
	assert.ErrorContains(t, err, "inside the benchmarks module")
}
