package report

import (
	"bytes"
	"errors"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	panelColumns           = 3
	pngDPI                 = 144
	panelWidth   vg.Length = 290
	barPitch     vg.Length = 17
	panelHeading vg.Length = 24
	chartHeading vg.Length = 46
	margin       vg.Length = 12
)

var (
	subjectColor = color.RGBA{R: 0x1f, G: 0x6f, B: 0xc4, A: 0xff}
	peerColor    = color.RGBA{R: 0xb0, G: 0xb6, B: 0xbe, A: 0xff}
)

// CheckChartPath reports, before any time is spent measuring, why WriteChart would refuse path.
func CheckChartPath(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".svg" && ext != ".png" {
		return errors.New("a chart's name must end in .svg or .png")
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no directory %q", filepath.Dir(path))
	}
	return nil
}

// WriteChart draws a panel of bars for each row, or a table by size as a grid of
// coloured cells. It writes SVG or PNG according to path's extension.
func (r Report) WriteChart(path string) error {
	if err := CheckChartPath(path); err != nil {
		return err
	}
	if r.bySize() {
		return saveImage(path, r.drawGrids(path))
	}
	rows, mostBars := r.chartRows()
	if len(rows) == 0 {
		return errors.New("there are no results to chart")
	}
	tiles := draw.Tiles{
		Cols: min(len(rows), panelColumns), Rows: (len(rows) + panelColumns - 1) / panelColumns,
		PadTop: chartHeading, PadBottom: margin, PadLeft: margin, PadRight: margin, PadX: margin, PadY: margin,
	}
	width := vg.Length(max(tiles.Cols, 2))*(panelWidth+margin) + margin
	height := vg.Length(tiles.Rows)*(panelHeading+vg.Length(mostBars)*barPitch+margin) + chartHeading
	image := newImage(path, width, height)
	canvas := draw.New(image)
	r.drawHeading(canvas, "Medians. In brackets: how many times better the blue bar is.")
	for i, row := range rows {
		panel, err := row.panel(mostBars)
		if err != nil {
			return fmt.Errorf("charting %s: %w", row.Name, err)
		}
		panel.Draw(tiles.At(canvas, i%tiles.Cols, i/tiles.Cols))
	}
	return saveImage(path, image)
}

func saveImage(path string, image vg.CanvasWriterTo) error {
	var encoded bytes.Buffer
	if _, err := image.WriteTo(&encoded); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}

func (r Report) chartRows() (rows []Row, mostBars int) {
	for _, section := range r.Sections {
		for _, row := range section.Rows {
			if len(row.Series) > 0 {
				rows = append(rows, row)
				mostBars = max(mostBars, len(row.Series))
			}
		}
	}
	return rows, mostBars
}

func newImage(path string, width, height vg.Length) vg.CanvasWriterTo {
	if strings.EqualFold(filepath.Ext(path), ".svg") {
		return vgsvg.New(width, height)
	}
	return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func (r Report) drawHeading(canvas draw.Canvas, caption string) {
	// An SVG is otherwise transparent, and unreadable on a dark page.
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())

	style := text.Style{Color: color.Black, Font: sans(13), YAlign: draw.YTop, Handler: plot.DefaultTextHandler}
	corner := vg.Point{X: margin, Y: canvas.Max.Y - margin/2}
	canvas.FillText(style, corner, Printable(r.Title))
	style.Font, style.Color = sans(9), color.Gray{Y: 0x55}
	corner.Y -= barPitch
	canvas.FillText(style, corner, caption)
}

// panel plots the row from the top down, with room for the given number of bars.
func (r Row) panel(room int) (*plot.Plot, error) {
	better := "lower"
	if r.Unit.HigherIsBetter {
		better = "higher"
	}
	panel := plot.New()
	panel.Title.Text = fmt.Sprintf("%s (%s, %s is better)", Printable(r.Name), r.Unit.Name, better)
	panel.Title.TextStyle.Font = sans(10)

	names := make([]string, room)
	var captions plotter.XYLabels
	longest := 0.0
	for i, series := range r.Series {
		position, median := room-1-i, series.Median()
		bar, err := plotter.NewBarChart(plotter.Values{median}, barPitch*0.7)
		if err != nil {
			return nil, err
		}
		bar.Horizontal, bar.XMin = true, float64(position)
		bar.LineStyle.Width, bar.Color = 0, peerColor
		if i == 0 {
			bar.Color = subjectColor
		}
		panel.Add(bar)
		caption := Number(median)
		if times := r.against(i).times(); times != "" {
			caption += " (" + times + ")"
		}
		names[position] = Printable(series.Name)
		captions.XYs = append(captions.XYs, plotter.XY{X: max(median, 0), Y: float64(position)})
		captions.Labels = append(captions.Labels, caption)
		longest = max(longest, median)
	}
	labels, err := plotter.NewLabels(captions)
	if err != nil {
		return nil, err
	}
	labels.Offset.X = 3
	for i := range labels.TextStyle {
		labels.TextStyle[i].Font, labels.TextStyle[i].YAlign = sans(9), draw.YCenter
	}
	panel.Add(labels)
	panel.NominalY(names...)
	panel.Y.Tick.Label.Font = sans(9)
	panel.Y.Min, panel.Y.Max = -0.5, float64(room)-0.5
	panel.HideX()
	if longest == 0 {
		panel.X.Max = 1
	}
	return panel, nil
}
