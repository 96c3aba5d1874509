// Package compiletime measures what one more instantiation of a map costs the
// compiler, by building generated packages.
package compiletime

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// A library says how generated code uses one of the maps.
type library struct {
	name, importPath string
	newMap           string // a format that takes the key and value types
	scan             string // a statement that adds m's values to sum
}

var libraries = []library{
	{"fpbtree", "github.com/fpbtree/fpbtree/index", "index.New[%s, %s]()", "for _, v := range m.All() { sum += v[0] }"},
	{"tidwall", "github.com/tidwall/btree", "btree.NewMap[%s, %s](64)", "m.Scan(func(_ K, v V) bool { sum += v[0]; return true })"},
}

var keyTypes = []string{"uint64", "string"}

// source returns a package that uses so many map types. Their values differ in
// size, so that the compiler cannot share code between them.
func (l library) source(types int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "package generated\n\nimport %q\n", l.importPath)
	for i := range types {
		key, value := keyTypes[i%len(keyTypes)], fmt.Sprintf("[%d]uint64", i+1)
		fmt.Fprintf(&text, `
func Use%d(keys []%s) (sum uint64) {
	type (
		K = %[2]s
		V = %s
	)
	m := %s
	for _, k := range keys {
		v, _ := m.Get(k)
		v[0]++
		m.Set(k, v)
	}
	m.Delete(keys[0])
	%s
	return sum
}
`, i, key, value, fmt.Sprintf(l.newMap, "K", "V"), l.scan)
	}
	return text.String()
}

// build compiles such a package, without linking, and returns the processor time that it took.
func (l library) build(ctx context.Context, dir string, types int) (time.Duration, error) {
	dir, err := os.MkdirTemp(dir, "compile-")
	if err != nil {
		return 0, err
	}
	// The directory's name makes the text new to the build cache.
	file, text := filepath.Join(dir, "generated.go"), "// "+filepath.Base(dir)+"\n\n"+l.source(types)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		return 0, err
	}
	// A file named on the command line takes its imports from the current directory's module.
	command := exec.CommandContext(ctx, "go", "build", file)
	if output, err := command.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("go build, which must run inside the benchmarks module: %w: %s", err, strings.TrimSpace(string(output)))
	}
	return command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}

// Run builds, in dir, a package with one map type and a package with added
// more. It returns the difference in processor time for each added type.
func Run(ctx context.Context, runner measure.Runner, dir string, added int) (row report.Row, err error) {
	var trials []measure.Trial
	for _, l := range libraries {
		runner.Progress.Show("compile: building %s itself", l.name)
		if _, err := l.build(ctx, dir, 1); err != nil {
			return row, err
		}
		trials = append(trials, measure.Trial{Name: l.name, Run: func(int) (measure.Sample, error) {
			one, err := l.build(ctx, dir, 1)
			if err != nil {
				return measure.Sample{}, err
			}
			many, err := l.build(ctx, dir, 1+added)
			return measure.Sample{Value: float64(many-one) / float64(time.Millisecond) / float64(added)}, err
		}})
	}
	row = report.Row{Name: "compile", Unit: report.Unit{Name: "cpu-ms/type"}}
	row.Series, err = runner.Run(ctx, row.Name, trials)
	return row, err
}
