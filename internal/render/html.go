package render

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcprove/mcprove/internal/report"
)

//go:embed web
var web embed.FS

// Stylesheet returns the CSS of every page.
func Stylesheet() []byte {
	text, _ := web.ReadFile("web/style.css") // it is embedded
	return text
}

var pages = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"stylesheet": func() template.CSS { return template.CSS(Stylesheet()) },
		"lines":      func(lines []string) string { return strings.Join(lines, "\n") },
		"ms":         func(ms float64) string { return duration(time.Duration(ms * float64(time.Millisecond))) },
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(web, "web/*.html"))
})

// Chart is a line over time, laid out for the chart template.
type Chart struct {
	Title, Top, From, To string
	Points               []Point
}

// Point is a place in a chart, with the text that it shows when pointed at.
type Point struct {
	X, Y  float64
	Label string
}

// NewChart lays values out evenly, on a scale from 0 to top or to the largest of them. There must be one at least.
func NewChart(title, unit string, top float64, labels []string, values []float64) Chart {
	top = math.Ceil(max(top, slices.Max(values), 1))
	c := Chart{Title: title, Top: fmt.Sprintf("%.0f%s", top, unit), From: labels[0], To: labels[len(labels)-1]}
	for i, value := range values {
		x := 200.0
		if len(values) > 1 {
			x = 52 + 296*float64(i)/float64(len(values)-1)
		}
		c.Points = append(c.Points, Point{math.Round(x), math.Round(125 - 115*value/top), fmt.Sprintf("%s: %.0f%s", labels[i], value, unit)})
	}
	return c
}

// Templates returns a copy of the pages' templates, to add others to.
func Templates() *template.Template { return template.Must(pages().Clone()) }

// PageHTML writes a job's outcome as one self-contained page.
func PageHTML(out io.Writer, title string, page *report.Page) error {
	return Templates().ExecuteTemplate(out, "page", struct {
		Title string
		*report.Page
	}{title, page})
}
