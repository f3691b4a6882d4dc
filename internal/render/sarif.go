package render

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/check"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID          string    `json:"id"`
	Description sarifText `json:"shortDescription"`
	Help        sarifText `json:"help"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine"`
			Column int `json:"startColumn"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

type sarifSuppression struct {
	Kind   string `json:"kind"`
	Reason string `json:"justification"`
}

type sarifResult struct {
	Rule         string             `json:"ruleId"`
	Level        string             `json:"level"`
	Message      sarifText          `json:"message"`
	Locations    []sarifLocation    `json:"locations"`
	Suppressions []sarifSuppression `json:"suppressions,omitempty"`
}

// SARIF writes a check's findings as SARIF 2.1.0. Code scanning needs a file for each, so one that has none is
// put at the top of the config, or else of the given file.
func SARIF(out io.Writer, g *report.Gate, file, version string) error {
	type run struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	var only run
	driver := &only.Tool.Driver
	driver.Name, driver.Version = "mcprove", version
	// In a SARIF message, brackets make a link and braces a placeholder.
	literal := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	for _, s := range g.Servers {
		for _, f := range s.Findings {
			if rule := cmp.Or(check.Find(f.Code), &check.Rule{Fault: f.Code, Fix: f.Hint}); !slices.ContainsFunc(driver.Rules, func(r sarifRule) bool { return r.ID == f.Code }) {
				driver.Rules = append(driver.Rules, sarifRule{f.Code, sarifText{rule.Fault}, sarifText{rule.Fix}})
			}
			source := cmp.Or(f.Source, &finding.Source{File: cmp.Or(g.Config, file), Line: 1, Column: 1})
			var at sarifLocation
			at.Physical.Artifact.URI = (&url.URL{Path: filepath.ToSlash(source.File)}).EscapedPath()
			at.Physical.Region.Line, at.Physical.Region.Column = source.Line, source.Column
			result := sarifResult{
				Rule: f.Code, Level: map[finding.Severity]string{finding.Fail: "error", finding.Warn: "warning", finding.Note: "note"}[f.Severity],
				Message: sarifText{literal.Replace(strings.Join(append([]string{cmp.Or(s.Name, s.Target) + ": " + f.Message}, f.Notes...), "\n"))}, Locations: []sarifLocation{at},
			}
			if f.Waived != "" {
				result.Suppressions = []sarifSuppression{{"external", f.Waived}}
			}
			only.Results = append(only.Results, result)
		}
	}
	return JSON(out, struct {
		Schema  string `json:"$schema"`
		Version string `json:"version"`
		Runs    []run  `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []run{only}})
}
