package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

// Suites writes a run as it goes, a case at a time.
type Suites struct {
	Terminal
	// Errors is where a suite that could not start is reported.
	Errors Terminal
	// StderrLines is how much of the server's stderr follows a failure.
	StderrLines int

	started            int
	idWidth, nameWidth int
	steps              map[*report.Case]bool
	// spaced is set when the last line written was empty.
	spaced bool
}

func (t Terminal) server(s *report.Server) string {
	text := strings.TrimSpace(s.Name+" "+s.Version) + " · " + s.Transport + " · protocol " + s.Protocol
	if s.ConfigFile != "" {
		text += " · from " + s.ConfigFile
	}
	return t.paint(dim, plain(strings.TrimPrefix(text, " · ")))
}

func (v *Suites) space() {
	if !v.spaced {
		v.line()
	}
	v.spaced = true
}

// SuiteStarted writes the heading.
func (v *Suites) SuiteStarted(s *report.Suite) {
	v.idWidth, v.nameWidth, v.steps = 0, 0, map[*report.Case]bool{}
	for _, c := range s.Cases {
		v.idWidth, v.nameWidth = max(v.idWidth, min(width(c.ID), 40)), max(v.nameWidth, min(width(c.Name), 60))
	}
	for _, step := range slices.Concat(s.Setup, s.Teardown) {
		v.steps[step] = true
	}
	if s.Error != nil || s.StopReason == "failFast" && s.Server == nil {
		return
	}
	v.started++
	if v.started > 1 {
		v.line()
	}
	v.line(v.paint(bold, plain(s.Name)), "  ", v.paint(dim, plain(s.File)))
	if s.Server != nil {
		v.line(v.server(s.Server))
	}
	v.spaced = false
	v.space()
}

// CaseDone writes a case's line and its findings. A step of setup or teardown shows only if it has something to say.
func (v *Suites) CaseDone(_ *report.Suite, c *report.Case) {
	if v.steps[c] && c.Status == report.Passed && c.Findings == nil {
		return
	}
	mark, after := v.paint(red, "✗"), duration(c.Duration)
	switch c.Status {
	case report.Passed:
		mark = v.paint(green, "✓")
	case report.Skipped:
		mark, after = v.paint(yellow, "-"), "skipped: "+plain(c.Reason)
	case report.NotRun:
		mark, after = v.paint(yellow, "-"), "not run: "+plain(c.Reason)
	}
	if len(c.Attempts) > 0 {
		after += fmt.Sprintf(", %d attempts", len(c.Attempts))
	}
	if c.Status == report.Failed && c.ApprovedAs == "serverDefect" {
		after += ", a known server defect"
	}
	name := ""
	if v.nameWidth > 0 {
		name = pad(plain(c.Name), v.nameWidth) + "  "
	}
	v.line(mark, " ", pad(plain(c.ID), v.idWidth), "  ", name, v.paint(dim, after))
	v.spaced = false
	if c.Findings != nil {
		v.findings(c.Findings)
		v.space()
	}
}

// SuiteDone writes what belongs to no case, and the summary.
func (v *Suites) SuiteDone(s *report.Suite) {
	if s.Error != nil {
		failure := *s.Error
		failure.Message = s.File + ": " + failure.Message
		v.Errors.Error(&failure)
		return
	} else if s.StopReason == "failFast" && s.Server == nil {
		return
	}
	v.Findings(s.Findings)
	shown := func(c *report.Case) bool {
		return slices.ContainsFunc(c.Findings, func(f *finding.Finding) bool { return f.Stderr != nil })
	}
	if p := s.Process; p != nil && s.Status == report.Failed && v.StderrLines > 0 && p.Stderr != nil && (p.Exit == nil || !slices.ContainsFunc(s.Cases, shown)) {
		v.space()
		v.line("The server's stderr ends with:")
		for _, line := range p.Stderr[max(0, len(p.Stderr)-v.StderrLines):] {
			v.line(v.paint(dim, "│ "), plainLines(line)[0])
		}
		v.spaced = false
	}
	v.space()
	v.counts(s.Summary(), s.Unselected, s.Duration)
	note := func(label, text string) { v.line(v.paint(dim, pad(label, 13)), text) }
	if tools := s.Coverage; tools.Unexercised != nil {
		note("tools", fmt.Sprintf("%d of %d exercised; no case exercised %s", len(tools.Exercised), len(tools.Exercised)+len(tools.Unexercised), plain(finding.List(tools.Unexercised))))
	} else if tools.Exercised != nil {
		note("tools", fmt.Sprintf("%d of %[1]d exercised", len(tools.Exercised)))
	}
	if tools := s.Coverage.NeedConsent; tools != nil {
		note("consent", "these may write, so their cases run only with --allow-writes: "+plain(finding.List(tools)))
	}
	note("approval", map[string]string{
		"absent": "absent", "matched": "matched: the suite is as it was approved",
		"mismatched": v.paint(yellow, "mismatched: the suite has changed since it was approved"),
	}[s.Approval.State])
	if d := s.Determinism; d != nil {
		note("determinism", map[string]string{
			"deterministic":          finding.Count(d.Compared, "case") + " gave the same replies in both passes",
			"consistentWithoutReset": finding.Count(d.Compared, "case") + " gave the same replies in both passes, with no reset between them",
			"nondeterministic":       v.paint(red, fmt.Sprintf("%d of %s differed between the passes", len(d.Differences), finding.Count(d.Compared, "case"))),
		}[d.Conclusion])
	}
	if s.Upstream != nil {
		note("session", plain(s.Upstream.String()))
	}
	if s.SnapshotsWritten > 0 {
		note("snapshots", fmt.Sprintf("%d written to %s.snap", s.SnapshotsWritten, plain(s.File)))
	}
	if finding.AnyFails(s.Findings) {
		note("result", v.paint(red, "failed, on the findings above"))
	}
	if s.StopReason != "" {
		note("stopped", map[string]string{"abortSignal": "by an interrupt", "failFast": "at the first failure, by --fail-fast"}[s.StopReason])
	}
	v.spaced = false
}

// Findings writes findings that belong to no case.
func (v *Suites) Findings(findings []*finding.Finding) {
	for _, f := range findings {
		v.space()
		v.headed(f)
		v.spaced = false
	}
}

// headed writes a finding under a line of its own.
func (t Terminal) headed(f *finding.Finding) {
	mark := map[finding.Severity]string{finding.Fail: t.paint(red, "✗"), finding.Warn: t.paint(yellow, "!"), finding.Note: t.paint(dim, "·")}[f.Severity]
	times := ""
	if f.Count > 1 {
		times = fmt.Sprintf(" (%d times)", f.Count)
	}
	if f.Wanted != "" {
		t.line(mark, " ", t.paint(bold, code(f)), "  ", plain(f.Tool), times)
		t.source(f.Source)
		t.statement(f)
	} else {
		t.line(mark, " ", t.paint(bold, code(f)), "  ", plain(f.Message), times)
		t.source(f.Source)
	}
	t.details(f)
	t.repeat(f.Repeat)
}

func (t Terminal) counts(s report.Summary, unselected int, took time.Duration) {
	var parts []string
	add := func(n int, what string, color style) {
		if n > 0 {
			parts = append(parts, t.paint(color, fmt.Sprintf("%d %s", n, what)))
		}
	}
	add(s.Passed, "passed", green)
	add(s.Failed, "failed", red)
	add(s.TimedOut, "timed out", red)
	add(s.Cancelled, "cancelled", yellow)
	add(s.NotRun, "not run", yellow)
	add(s.Skipped, "skipped", yellow)
	add(unselected, "not selected", dim)
	t.line(strings.Join(parts, ", "), t.paint(dim, fmt.Sprintf("  (%d total, %s)", s.Total+unselected, duration(took))))
}

// RunDone writes what concerns the whole run.
func (v *Suites) RunDone(r *report.Run) {
	v.Findings(r.Findings)
	if len(r.Suites) < 2 {
		return
	}
	var failed []string
	for _, s := range r.Suites {
		if s.Status != report.Passed && (s.StopReason != "failFast" || s.Server != nil) {
			failed = append(failed, plain(s.File))
		}
	}
	v.space()
	v.line(v.paint(bold, finding.Count(len(r.Suites), "suite")))
	v.counts(r.Summary(), 0, r.Duration)
	for _, file := range failed {
		v.line(v.paint(red, "✗ "), file)
	}
}

// Progress returns the line that shows a run at work, cut to fit.
func (t Terminal) Progress(text string, elapsed time.Duration) string {
	return t.paint(dim, cut(plain(fmt.Sprintf("%s (%d s)", text, int(elapsed.Seconds()))), t.columns()-1))
}
