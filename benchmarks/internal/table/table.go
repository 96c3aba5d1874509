// Package table times the map against tidwall's BTreeG, for ordinary kinds of
// entry in ordinary patterns of use, to show where it is slow.
//
// BTreeG passes entries by value, which costs it most in the rows uuid,
// float64-64B and bytes.
package table

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fpbtree/fpbtree/benchmarks/internal/measure"
	"github.com/fpbtree/fpbtree/benchmarks/internal/report"
)

// slowRatio is the speed, as a multiple of the peer's, under which a cell counts as slow.
const slowRatio = 0.7

// A Plan chooses the table. Empty lists mean the twelve usual entries, or all the patterns.
type Plan struct {
	Size     int
	Entries  []EntryName
	Patterns []Pattern
	Seed     uint64
	Hints    bool // the peer appends with Load, and has a path hint for each stream
}

// A Cell is the nanoseconds for each operation of one pattern on one kind of entry.
type Cell struct {
	Entry      EntryName
	Pattern    Pattern
	Ours, Peer measure.Series
}

// Ratio returns our speed as a multiple of the peer's.
func (c Cell) Ratio() float64 {
	ratio, _ := c.Peer.Over(c.Ours)
	return ratio
}

// A Table has a row of cells for each kind of entry.
type Table [][]Cell

// Run measures the table, and fails if the two maps ever answer differently.
func Run(ctx context.Context, runner measure.Runner, plan Plan) (Table, error) {
	if len(plan.Patterns) == 0 {
		plan.Patterns = Patterns
	}
	var table Table
	for _, kind := range kinds {
		chosen := slices.Contains(plan.Entries, kind.entryName()) || len(plan.Entries) == 0 && kind.usual()
		if !chosen {
			continue
		}
		row, err := kind.measure(ctx, runner, plan)
		if err != nil {
			return nil, err
		}
		table = append(table, row)
	}
	return table, nil
}

// Heatmap returns the ratios, with the geometric means of each row and column.
func (t Table) Heatmap(title string) report.Heatmap {
	h, columns := report.Heatmap{Title: title}, make([][]Cell, len(t[0]))
	for _, row := range t {
		var ratios []float64
		for i, cell := range row {
			ratios, columns[i] = append(ratios, cell.Ratio()), append(columns[i], cell)
		}
		h.Rows, h.Ratios = append(h.Rows, string(row[0].Entry)), append(h.Ratios, append(ratios, geometricMean(row)))
	}
	var means []float64
	for _, column := range columns {
		h.Columns, means = append(h.Columns, string(column[0].Pattern)), append(means, geometricMean(column))
	}
	h.Rows, h.Columns = append(h.Rows, "mean"), append(h.Columns, "mean")
	h.Ratios = append(h.Ratios, append(means, geometricMean(slices.Concat(t...))))
	return h
}

// Write prints the ratios and their summary. With times, each cell also has
// our nanoseconds for an operation and the peer's.
func (t Table) Write(w io.Writer, times bool) error {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	all, h := slices.Concat(t...), t.Heatmap("")
	fmt.Fprintf(columns, "\t%s\n", strings.Join(h.Columns, "\t"))
	for row, name := range h.Rows {
		fmt.Fprint(columns, name)
		for column, ratio := range h.Ratios[row] {
			fmt.Fprintf(columns, "\t%.2f", ratio)
			if times && row < len(t) && column < len(t[row]) {
				fmt.Fprintf(columns, " %.1f/%.1f", t[row][column].Ours.Median(), t[row][column].Peer.Median())
			}
		}
		fmt.Fprintln(columns)
	}
	if err := columns.Flush(); err != nil {
		return err
	}
	fmt.Fprintf(&text, "geometric mean %.2f; %s\n", geometricMean(all), slowest(all))
	if rest := slices.DeleteFunc(slices.Clone(all), Cell.copiesKeysOut); len(rest) > 0 && len(rest) < len(all) {
		fmt.Fprintf(&text, "without the listings of []byte keys, which are copied out: %s\n", slowest(rest))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (c Cell) copiesKeysOut() bool {
	return c.Entry == byteSliceEntry && (c.Pattern == First100 || c.Pattern == Scan || c.Pattern == Cursor)
}

func geometricMean(cells []Cell) float64 {
	var logs float64
	for _, cell := range cells {
		logs += math.Log(cell.Ratio())
	}
	return math.Exp(logs / float64(len(cells)))
}

func slowest(cells []Cell) string {
	worst, slow := cells[0], 0
	for _, cell := range cells {
		if cell.Ratio() < worst.Ratio() {
			worst = cell
		}
		if cell.Ratio() < slowRatio {
			slow++
		}
	}
	return fmt.Sprintf("worst %.2f (%s, %s); %d of %d cells under %v",
		worst.Ratio(), worst.Entry, worst.Pattern, slow, len(cells), slowRatio)
}
