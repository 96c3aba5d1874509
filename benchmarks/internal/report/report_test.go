package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
)

func example() Report {
	return Report{
		Title:    "example",
		Settings: []Setting{{"seed", "1"}},
		Sections: []Section{{Title: "small keys", Notes: []string{"a note"}, Rows: []Row{
			{Name: "get", Unit: NsPerOp, Series: []measure.Series{
				{Name: "ours", Values: []float64{10, 12, 50}}, {Name: "their tree", Values: []float64{30, 36, 40}},
			}},
			{Name: "hits", Unit: Unit{"%", true}, Published: "80", Series: []measure.Series{
				measure.Exact("ours", 90), measure.Exact("theirs", 45),
			}},
			{Name: "allocs", Unit: Unit{Name: "n"}, Series: []measure.Series{measure.Exact("ours", 0), measure.Exact("theirs", 2)}},
		}}},
	}
}

func written(t *testing.T, r Report, format Format) string {
	var out strings.Builder
	require.NoError(t, r.Write(&out, format))
	return out.String()
}

func TestTable(t *testing.T) {
	assert.Equal(t, `example
  seed: 1

small keys
  experiment  contender   median  unit   spread  advantage  wins  published
  get         ours        12.0    ns/op  ±83%
              their tree  36.0    ns/op  ±7%     3.00×      2/3
  hits        ours        90.0    %                               80
              theirs      45.0    %              2.00×
  allocs      ours        0       n
              theirs      2.00    n
  a note

`+legend, written(t, example(), Table))
}

func TestBench(t *testing.T) {
	assert.Equal(t, `title: example
seed: 1
BenchmarkGet/impl=ours 1 10 ns/op
BenchmarkGet/impl=ours 1 12 ns/op
BenchmarkGet/impl=ours 1 50 ns/op
BenchmarkGet/impl=their_tree 1 30 ns/op
BenchmarkGet/impl=their_tree 1 36 ns/op
BenchmarkGet/impl=their_tree 1 40 ns/op
Unit % better=higher
BenchmarkHits/impl=ours 1 90 %
BenchmarkHits/impl=theirs 1 45 %
BenchmarkAllocs/impl=ours 1 0 n
BenchmarkAllocs/impl=theirs 1 2 n
`, written(t, example(), Bench))
}

func TestJSON(t *testing.T) {
	var document jsonReport
	require.NoError(t, json.Unmarshal([]byte(written(t, example(), JSON)), &document))
	assert.Equal(t, map[string]string{"seed": "1"}, document.Settings)
	get := document.Sections[0].Rows[0]
	assert.Nil(t, get.Series[0].Subject)
	assert.Equal(t, []float64{30, 36, 40}, get.Series[1].Values)
	assert.Equal(t, &standing{Advantage: 3, Wins: 2}, get.Series[1].Subject)
}

func chart(t *testing.T, r Report, name string) io.Reader {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, r.WriteChart(path))
	contents, err := os.ReadFile(path)
	require.NoError(t, err)
	return bytes.NewReader(contents)
}

func TestAChartCanBeAPNG(t *testing.T) {
	_, err := png.Decode(chart(t, example(), "chart.PNG"))
	require.NoError(t, err)
}

func TestNamesStayText(t *testing.T) {
	const name, shown = "<b>a&b</b> $x^2$ %d\n\x1b[2J\xff é", `<b>a&b</b> $x^2$ %d\n\x1b[2J\xff é`
	r := example()
	r.Title, r.Settings[0].Value, r.Sections[0].Rows[0].Series[0].Name = name, name, name
	for _, format := range []Format{Table, Bench} {
		assert.Contains(t, written(t, r, format), shown)
		assert.NotContains(t, written(t, r, format), "\x1b")
	}

	var drawn struct {
		Texts []string `xml:"g>text"`
	}
	require.NoError(t, xml.NewDecoder(chart(t, r, "chart.svg")).Decode(&drawn))
	assert.Subset(t, drawn.Texts, []string{shown, "36.0 (3.00×)"})
}

func TestChartRefusals(t *testing.T) {
	dir := t.TempDir()
	assert.ErrorContains(t, example().WriteChart(filepath.Join(dir, "chart.pdf")), ".svg or .png")
	assert.ErrorContains(t, example().WriteChart(filepath.Join(dir, "missing", "chart.svg")), "no directory")
	assert.ErrorContains(t, Report{}.WriteChart(filepath.Join(dir, "chart.svg")), "no results")
}

func TestAGridMarksOnlyItsLosses(t *testing.T) {
	row := func(size string, ours, theirs float64) Row {
		return Row{Unit: NsPerOp, Cell: Cell{"get", size}, Series: []measure.Series{measure.Exact("ours", ours), measure.Exact("peer", theirs)}}
	}
	var out strings.Builder
	Section{Rows: []Row{row("10", 20, 10), row("1k", 10, 30)}}.grid().write(&out)
	assert.Equal(t, "operation peer unit n=10 n=1k get peer ns/op *0.500× 20.0 / 10.0 3.00× 10.0 / 30.0",
		strings.Join(strings.Fields(out.String()), " "))
}
