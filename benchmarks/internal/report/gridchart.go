package report

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	labelWidth vg.Length = 150
	cellWidth  vg.Length = 96
	cellHeight vg.Length = 36
	cellGap    vg.Length = 2
	// leastGridColumns leaves room for the heading.
	leastGridColumns = 4
	// deepestRatio is the advantage, or its inverse, that gets the deepest colour.
	deepestRatio = 4
)

// Blue and orange stay apart for readers who confuse red and green.
var (
	wonColor  = color.RGBA{R: 0x5b, G: 0xa3, B: 0xe6, A: 0xff}
	lostColor = color.RGBA{R: 0xf2, G: 0x84, B: 0x2e, A: 0xff}
	greyText  = color.Gray{Y: 0x40}
)

// drawGrids draws each section's grid below the last.
func (r Report) drawGrids(path string) vg.CanvasWriterTo {
	grids, columns, height := make([]grid, len(r.Sections)), leastGridColumns, chartHeading
	for i, section := range r.Sections {
		grids[i] = section.grid()
		columns = max(columns, len(grids[i].sizes))
		height += grids[i].height(section.Title)
	}
	image := newImage(path, 2*margin+labelWidth+vg.Length(columns)*cellWidth, height)
	canvas := draw.New(image)
	r.drawHeading(canvas, "How many times better than the peer: blue wins, orange loses. Below each ratio: our median / the peer's.")
	top := height - chartHeading
	for i, g := range grids {
		g.draw(canvas, r.Sections[i].Title, top)
		top -= g.height(r.Sections[i].Title)
	}
	return image
}

func (g grid) height(title string) vg.Length {
	height := barPitch + vg.Length(len(g.lines))*cellHeight + margin
	if title != "" {
		height += barPitch
	}
	return height
}

func write(canvas draw.Canvas, x, y vg.Length, align text.XAlignment, size vg.Length, ink color.Color, words string) {
	style := text.Style{Color: ink, Font: sans(size), XAlign: align, YAlign: draw.YTop, Handler: plot.DefaultTextHandler}
	canvas.FillText(style, vg.Point{X: x, Y: y}, Printable(words))
}

func (g grid) draw(canvas draw.Canvas, title string, top vg.Length) {
	left := func(column int) vg.Length { return margin + labelWidth + vg.Length(column)*cellWidth }
	if title != "" {
		write(canvas, margin, top, draw.XLeft, 11, color.Black, title)
		top -= barPitch
	}
	for column, size := range g.sizes {
		write(canvas, left(column)+cellWidth/2, top, draw.XCenter, 10, color.Black, size+" keys")
	}
	top -= barPitch
	for _, l := range g.lines {
		upper, lower := top-cellGap, top-cellHeight/2-cellGap
		caption := l.unit
		if l.peer != "" {
			caption += ", against " + l.peer
		}
		write(canvas, margin, upper, draw.XLeft, 11, color.Black, l.operation)
		write(canvas, margin, lower, draw.XLeft, 8, greyText, caption)
		for column, size := range g.sizes {
			result := l.results[size]
			box := vg.Rectangle{
				Min: vg.Point{X: left(column), Y: top - cellHeight + cellGap},
				Max: vg.Point{X: left(column+1) - cellGap, Y: top},
			}
			canvas.SetColor(result.shade())
			canvas.Fill(box.Path())
			write(canvas, left(column)+cellWidth/2, upper, draw.XCenter, 13, color.Black, result.standing.times())
			write(canvas, left(column)+cellWidth/2, lower, draw.XCenter, 8, greyText, result.medians)
		}
		top -= cellHeight
	}
}

func (r result) shade() color.Color {
	if r.standing == nil || r.standing.Advantage <= 0 {
		return color.Gray{Y: 0xf2}
	}
	return shade(r.standing.Advantage)
}

// shade deepens with the ratio. Even the narrowest loss is plainly orange.
func shade(ratio float64) color.Color {
	const palest = 0.3
	full := wonColor
	if ratio < 1 {
		full = lostColor
	}
	depth := palest + (1-palest)*min(math.Abs(math.Log(ratio))/math.Log(deepestRatio), 1)
	tint := func(channel uint8) uint8 { return 0xff - uint8(depth*float64(0xff-channel)) }
	return color.RGBA{R: tint(full.R), G: tint(full.G), B: tint(full.B), A: 0xff}
}
