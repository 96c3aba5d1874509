package report

import (
	"slices"
	"strings"
)

const gridLegend = `Each cell: how many times better the first contender is than the peer, as the median of paired
rounds, and then the medians of the two. * marks a loss.
`

// A Cell is a row's place in a table of operation by size.
type Cell struct{ Operation, Size string }

func (s Section) bySize() bool { return len(s.Rows) > 0 && s.Rows[0].Cell != Cell{} }

func (r Report) bySize() bool { return slices.ContainsFunc(r.Sections, Section.bySize) }

// A grid is a section with a column for each size, and a line for each operation and peer.
type grid struct {
	sizes []string
	lines []gridLine
}

type gridLine struct {
	operation, peer, unit string
	results               map[string]result // by size
}

// A result is the subject's figure against one peer's.
type result struct {
	standing *standing // nil if there is no peer
	medians  string
}

func (r result) lost() bool {
	return r.standing != nil && r.standing.Advantage != 0 && r.standing.Advantage < 1
}

func (s Section) grid() (g grid) {
	for _, row := range s.Rows {
		if !slices.Contains(g.sizes, row.Cell.Size) {
			g.sizes = append(g.sizes, row.Cell.Size)
		}
		own := Number(row.Series[0].Median())
		if len(row.Series) == 1 {
			g.line(row, "").results[row.Cell.Size] = result{medians: own}
		}
		for i, peer := range row.Series[1:] {
			g.line(row, peer.Name).results[row.Cell.Size] = result{row.against(i + 1), own + " / " + Number(peer.Median())}
		}
	}
	return g
}

// line returns the line for a row's operation against a peer, and adds it if it is new.
func (g *grid) line(row Row, peer string) gridLine {
	for _, l := range g.lines {
		if l.operation == row.Cell.Operation && l.peer == peer {
			return l
		}
	}
	l := gridLine{row.Cell.Operation, peer, row.Unit.Name, map[string]result{}}
	g.lines = append(g.lines, l)
	return l
}

func (g grid) write(out *strings.Builder) {
	table := [][]string{{"operation", "peer", "unit"}}
	for _, size := range g.sizes {
		table[0] = append(table[0], " n="+size, "")
	}
	for _, l := range g.lines {
		cells := []string{l.operation, l.peer, l.unit}
		for _, size := range g.sizes {
			result, mark := l.results[size], " "
			if result.lost() {
				mark = "*"
			}
			cells = append(cells, mark+result.standing.times(), result.medians)
		}
		table = append(table, cells)
	}
	writeAligned(out, table[0], table[1:])
}
