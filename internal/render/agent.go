package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/agentcli"
	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/generate"
	"github.com/mcprove/mcprove/internal/report"
)

// Lines writes a text of several lines.
func (t Terminal) Lines(text string) {
	for _, line := range plainLines(text) {
		t.line(line)
	}
}

// Sending writes what is about to go to a provider.
func (t Terminal) Sending(name, text string) {
	t.line(t.paint(bold, "This is all that goes to "+name+":"))
	t.quoted("", plainLines(text))
}

// Proposal writes proposed cases, and how they fared.
func (t Terminal) Proposal(p generate.Proposal) {
	t.line("\n", t.paint(bold, plain(p.Title)))
	for _, c := range p.Cases.Items() {
		text, _ := c.AsYAML()
		for _, line := range plainLines(string(text)) {
			t.line(t.paint(green, "+ "+line))
		}
	}
	t.line(cmp.Or(t.paint(red, plain(p.Problem)), "It passed its dry run."))
}

// Diagnosis writes what a model made of failures.
func (t Terminal) Diagnosis(d *report.Diagnosis) {
	for _, c := range d.Causes {
		t.line(t.paint(red, "✗ "), t.paint(bold, plain(c.CaseID)), "  the ", c.Target, " is likely at fault")
		t.prose("cause", c.Summary)
		t.prose("evidence", c.Evidence)
		t.prose("try", c.Fix)
		t.line()
	}
	if d.Unexplained != nil {
		t.line(t.paint(yellow, "? "), "no cause for ", plain(finding.List(d.Unexplained)))
	}
	t.prose("lacks", d.Shortfall)
	if d.Omitted > 0 {
		t.Notice("%s not sent; raise --max-cases", finding.Count(d.Omitted, "more failure"))
	}
	t.Notice("This is a model's reading, and nothing has been changed.")
}

// Servers describes a CLI's servers, a few lines each.
func Servers(servers []agentcli.Server) string {
	var text strings.Builder
	for _, s := range servers {
		fmt.Fprintf(&text, "%s  %s  %s\n", plain(s.Name), s.Status, s.Scope)
		if s.Status != "connected" && s.Detail != "" {
			fmt.Fprintln(&text, indent+s.Detail)
		}
		if s.Command != "" {
			fmt.Fprintf(&text, "%s%s\n", indent, document.Encode(append([]string{s.Command}, s.Args...)))
		} else if s.URL != "" {
			fmt.Fprintln(&text, indent+s.URL)
		}
		if names := slices.Concat(slices.Sorted(maps.Keys(s.Env)), slices.Sorted(maps.Keys(s.Headers))); len(names) > 0 {
			fmt.Fprintln(&text, indent+"with "+strings.Join(names, ", "))
		}
	}
	return cmp.Or(text.String(), "No servers are registered.")
}

// Description describes Claude Code's set-up.
func Description(d *agentcli.Description) string {
	if d == nil {
		return "unknown: the CLI did not describe itself"
	}
	var models, agents []string
	for _, model := range d.Models {
		models = append(models, model.Value)
	}
	for _, agent := range d.Agents {
		agents = append(agents, agent.Name)
	}
	return fmt.Sprintf("models    %s\nagents    %s\naccount   %s\nsettings  %s", strings.Join(models, ", "), strings.Join(agents, ", "), d.Account, d.Settings)
}
