package report

import (
	"encoding/json"
	"io"
)

type jsonReport struct {
	Title    string            `json:"title"`
	Settings map[string]string `json:"settings"`
	Sections []jsonSection     `json:"sections"`
}

type jsonSection struct {
	Title string    `json:"title"`
	Rows  []jsonRow `json:"rows"`
	Notes []string  `json:"notes,omitempty"`
}

type jsonRow struct {
	Name           string       `json:"name"`
	Unit           string       `json:"unit"`
	HigherIsBetter bool         `json:"higherIsBetter"`
	Published      string       `json:"published,omitempty"`
	Series         []jsonSeries `json:"series"`
}

type jsonSeries struct {
	Name    string    `json:"name"`
	Median  float64   `json:"median"`
	Spread  float64   `json:"spread"`
	Values  []float64 `json:"values"`
	Subject *standing `json:"subject,omitempty"`
}

func (r Report) writeJSON(w io.Writer) error {
	document := jsonReport{Title: r.Title, Settings: map[string]string{}, Sections: []jsonSection{}}
	for _, setting := range r.Settings {
		document.Settings[setting.Name] = setting.Value
	}
	for _, section := range r.Sections {
		rows := make([]jsonRow, len(section.Rows))
		for i, row := range section.Rows {
			rows[i] = row.json()
		}
		document.Sections = append(document.Sections, jsonSection{section.Title, rows, section.Notes})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

func (r Row) json() jsonRow {
	series := make([]jsonSeries, len(r.Series))
	for i, s := range r.Series {
		series[i] = jsonSeries{s.Name, s.Median(), s.Spread(), s.Values, r.against(i)}
	}
	return jsonRow{r.Name, r.Unit.Name, r.Unit.HigherIsBetter, r.Published, series}
}
