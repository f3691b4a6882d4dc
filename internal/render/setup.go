package render

import (
	"io"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

// Setup writes what init did, and what to do next.
func (t Terminal) Setup(s *report.Setup) {
	for _, file := range s.Files {
		if file.Action == "skipped" {
			t.line(t.paint(yellow, file.Action), " ", plain(file.Path), t.paint(dim, " (it exists; --force replaces it)"))
		} else {
			t.line(t.paint(green, file.Action), " ", plain(file.Path))
		}
	}
	t.line()
	for _, advice := range s.Advice {
		t.line("- ", plain(advice))
	}
}

// Doctor writes the checks of a gate's set-up, each with its findings.
func (t Terminal) Doctor(items []report.Item) {
	for _, item := range items {
		t.line(t.mark(report.GradeOf(item.Findings...)), " ", plain(item.Name), "  ", t.paint(dim, plain(item.Message)))
		for _, f := range flattened(item.Findings) {
			t.source(f.Source)
			if f.Message != item.Message {
				t.statement(f)
			}
			t.details(f)
		}
	}
	t.line(t.verdict(report.GradeOfItems(items)))
}

// DoctorJSON writes the checks of a gate's set-up.
func DoctorJSON(out io.Writer, items []report.Item) error {
	var all struct {
		Status   report.Grade       `json:"overallStatus"`
		Checks   []itemJSON         `json:"checks"`
		Findings []*finding.Finding `json:"findings"`
	}
	for _, item := range items {
		all.Checks = append(all.Checks, itemJSON{Name: item.Name, Status: report.GradeOf(item.Findings...), Message: item.Message})
		all.Findings = append(all.Findings, item.Findings...)
	}
	all.Status = report.GradeOfItems(items)
	return JSON(out, all)
}
