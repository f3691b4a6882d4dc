package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/generate"
	"github.com/mcprove/mcprove/internal/report"
)

// Question writes a prompt, and leaves the cursor behind it.
func (t Terminal) Question(text string) { _, _ = io.WriteString(t.Out, t.paint(bold, plain(text))+" ") }

// byReason writes names under a label, those with one reason together.
func (t Terminal) byReason(label string, s style, items []report.Reasoned) {
	names := map[string][]string{}
	for _, item := range items {
		names[item.Reason] = append(names[item.Reason], item.Name)
	}
	for _, item := range items {
		if list := names[item.Reason]; list != nil {
			t.names(label, s, list)
			t.line(pad("", labelWidth), t.paint(dim, plain(finding.Clip(item.Reason, 300))))
			delete(names, item.Reason)
		}
	}
}

// firstOfEachReason keeps a dozen names for each reason, and counts the rest.
func firstOfEachReason(items []report.Reasoned) (kept []report.Reasoned) {
	const shown = 12
	total, seen := map[string]int{}, map[string]int{}
	for _, item := range items {
		total[item.Reason]++
	}
	for _, item := range items {
		seen[item.Reason]++
		if seen[item.Reason] <= shown {
			kept = append(kept, item)
		} else if seen[item.Reason] == total[item.Reason] {
			kept = append(kept, report.Reasoned{Name: fmt.Sprintf("and %d more in the file", total[item.Reason]-shown), Reason: item.Reason})
		}
	}
	return kept
}

// names writes a whole list under a label.
func (t Terminal) names(label string, s style, names []string) {
	line := ""
	for i, name := range names {
		line += plain(name)
		if i+1 < len(names) {
			line += ", "
		}
		if i+1 == len(names) || labelWidth+width(line+names[i+1]) >= t.columns() {
			t.line(t.paint(s, pad(label, labelWidth)), line)
			label, line = "", ""
		}
	}
}

// Group writes the cases that failed in a dry run for one cause.
func (t Terminal) Group(group generate.Group) {
	t.line("\n", t.paint(yellow, "! "), t.paint(bold, plain(group.Cause)))
	t.byReason("case", dim, group.Cases)
	if f := group.Example; f != nil {
		t.statement(f)
		t.details(f)
		t.repeat(f.Repeat)
	}
}

// Generated writes what a suite proves, and what it leaves out.
func (t Terminal) Generated(r *report.Generated) {
	if r.Cases == 0 {
		t.line(plain(r.File), " has cases for all that the server lists, and was left as it is")
		return
	}
	for _, f := range r.Findings {
		t.headed(f)
		t.line()
	}
	t.names("proven", green, r.Tools.Proven)
	t.byReason("unproven", yellow, r.Tools.Unproven)
	t.byReason("no calls", yellow, r.Tools.Skipped)
	t.byReason("skipped", yellow, firstOfEachReason(r.SkippedCases))
	t.byReason("rejected", dim, r.Rejected)
	t.names("defects", red, r.Defects)
	t.names("capped", dim, r.Capped)
	if r.Capped != nil {
		t.line(pad("", labelWidth), t.paint(dim, "only the outermost rules of its schema have cases"))
	}
	tools := len(r.Tools.Proven) + len(r.Tools.Unproven) + len(r.Tools.Skipped)
	verb := "Wrote "
	if r.Extended {
		verb = "Extended "
	}
	t.line("\n", verb, t.paint(cyan, plain(r.File)), fmt.Sprintf(": %s (%d passed, %d failed, %d skipped, %d not run); %d of %s proven",
		finding.Count(r.Cases, "case"), r.Passed, len(r.Defects), len(r.SkippedCases), r.Cases-r.Passed-len(r.Defects)-len(r.SkippedCases), len(r.Tools.Proven), finding.Count(tools, "tool")))
	if r.Upstream != nil {
		t.Notice("%s", r.Upstream)
	}
	if r.Unapproved {
		t.Notice("It was not approved as it stood, so it still is not; mcprove approve does that.")
	}
	t.line("Run it with ", t.paint(cyan, plain(r.Next)))
}

// Approved writes whether a suite was approved.
func (t Terminal) Approved(r *report.Approved) {
	switch {
	case r.Fingerprint == "":
		t.line(t.paint(red, "Not approved: "), plain(r.File), " was left as it is. Mend what fails, or name a case that shows a fault of the server with --defect.")
	case r.Defects != nil:
		t.line(t.paint(green, "Approved "), plain(r.File), ", with these server defects: ", plain(strings.Join(r.Defects, ", ")))
	default:
		t.line(t.paint(green, "Approved "), plain(r.File))
	}
}

// ApprovedJSON writes whether a suite was approved.
func ApprovedJSON(out io.Writer, r *report.Approved) error {
	findings := append(r.Run.Suites[0].AllFindings(), r.Run.Findings...)
	if f := r.Run.Suites[0].Error; f != nil {
		findings = append(findings, f)
	}
	return JSON(out, struct {
		File        string             `json:"file"`
		Approved    bool               `json:"approved"`
		Fingerprint string             `json:"fingerprint,omitzero"`
		Summary     report.Summary     `json:"summary"`
		Defects     []string           `json:"serverDefects"`
		Findings    []*finding.Finding `json:"findings"`
	}{r.File, r.Fingerprint != "", r.Fingerprint, r.Run.Summary(), r.Defects, findings})
}

// Fuzzed writes each tool's counts, then each cause of failure.
func (t Terminal) Fuzzed(r *report.Fuzzed) {
	widest := 0
	for _, tool := range r.Tools {
		widest = max(widest, width(plain(tool.Name)))
	}
	for _, tool := range r.Tools {
		mark, text := t.paint(green, "✓ "), fmt.Sprintf("%d succeeded, %d refused", tool.Succeeded, tool.Refused)
		if tool.Failed > 0 {
			mark, text = t.paint(red, "✗ "), fmt.Sprintf("%s, %d failed", text, tool.Failed)
		} else if tool.Succeeded == 0 {
			mark, text = t.paint(yellow, "! "), strings.TrimSuffix(text+", so it is unproven: "+cut(plain(tool.Refusal), 100), ": ")
		}
		if tool.Stopped != "" {
			text += "; stopped, since " + tool.Stopped
		}
		t.line(mark, pad(plain(tool.Name), widest), "  ", text)
	}
	for _, f := range r.Findings {
		t.line()
		t.headed(f)
	}
	t.line()
	t.byReason("no calls", yellow, r.Skipped)
	t.names("no calls", yellow, r.NeedConsent)
	if r.NeedConsent != nil {
		t.line(pad("", labelWidth), t.paint(dim, "not marked read-only; on data that you can lose, consent with --allow-writes"))
	}
	if r.File != "" {
		t.line("Saved the regression cases in ", t.paint(cyan, plain(r.File)))
	}
	verdict := map[report.Status]string{report.Passed: t.paint(green, "PASS"), report.Failed: t.paint(red, "FAIL"), report.Aborted: t.paint(yellow, "INTERRUPTED")}[r.Status]
	t.line(verdict, fmt.Sprintf("  %s in %s, seed %d  (%s)", finding.Count(len(r.Findings), "failure"), finding.Count(r.Calls, "call"), r.Seed, duration(r.Duration)))
}
