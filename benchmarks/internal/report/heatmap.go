package report

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Heatmap is a table of our speed as a multiple of a peer's.
type Heatmap struct {
	Title         string
	Rows, Columns []string
	Ratios        [][]float64 // by row
}

// WriteHeatmaps draws tables, each below the last, under the report's heading. The format is as for WriteChart.
func (r Report) WriteHeatmaps(path string, tables []Heatmap) error {
	const labelWidth, cellWidth, cellHeight vg.Length = 84, 50, 15
	height, columns := chartHeading, 8
	for _, t := range tables {
		height += vg.Length(2+len(t.Rows))*cellHeight + margin
		columns = max(columns, len(t.Columns))
	}
	left := func(column int) vg.Length { return margin + labelWidth + vg.Length(column)*cellWidth }
	image := newImage(path, left(columns)+margin, height)
	canvas := draw.New(image)
	r.drawHeading(canvas, "Blue is faster, and orange slower.")
	top := height - chartHeading
	for _, t := range tables {
		write(canvas, margin, top, draw.XLeft, 11, color.Black, t.Title)
		top -= cellHeight
		for column, name := range t.Columns {
			write(canvas, left(column)+cellWidth/2, top-cellGap, draw.XCenter, 9, greyText, name)
		}
		for row, name := range t.Rows {
			top -= cellHeight
			write(canvas, margin, top-cellGap, draw.XLeft, 9, greyText, name)
			for column, ratio := range t.Ratios[row] {
				box := vg.Rectangle{Min: vg.Point{X: left(column), Y: top - cellHeight + 1}, Max: vg.Point{X: left(column+1) - 1, Y: top}}
				canvas.SetColor(shade(ratio))
				canvas.Fill(box.Path())
				write(canvas, left(column)+cellWidth/2, top-cellGap, draw.XCenter, 9, color.Black, fmt.Sprintf("%.2f", ratio))
			}
		}
		top -= cellHeight + margin
	}
	return saveImage(path, image)
}
