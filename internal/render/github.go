package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

// markdown makes any text read as itself, in a paragraph or a table cell.
func markdown(text string) string {
	var out strings.Builder
	for _, r := range strings.Join(plainLines(text), "\n") {
		switch {
		case r == '\n':
			out.WriteString("<br>")
		case strings.ContainsRune("<>&@:", r): // an entity also keeps a mention or a URL from becoming a link
			fmt.Fprintf(&out, "&#%d;", r)
		case strings.ContainsRune("\\`*_[]|~#!$", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return strings.ReplaceAll(out.String(), "www.", "www&#46;")
}

// table is rows of plain text under a heading row.
type table [][]string

// writeMarkdown cuts a long table short, since a job summary may be 1 MiB at most.
func (t table) writeMarkdown(out io.Writer) {
	const most = 200
	if len(t) < 2 {
		return
	}
	for i, row := range t[:min(len(t), most+1)] {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = markdown(finding.Clip(cell, 500))
		}
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintf(out, "|%s\n", strings.Repeat(" --- |", len(row)))
		}
	}
	if len(t) > most+1 {
		fmt.Fprintf(out, "\n… and %d more\n", len(t)-most-1)
	}
	fmt.Fprintln(out)
}

func upper[T ~string](status T) string { return strings.ToUpper(string(status)) }

// GateSummary writes a check's job summary.
func GateSummary(out io.Writer, g *report.Gate) {
	if g.Config == "" {
		fmt.Fprintf(out, "## mcprove: %s\n\n**%s** in %s\n\n", markdown(g.Servers[0].Target), upper(g.Grade()), markdown(duration(g.Duration)))
		checkSummary(out, g.Servers[0])
		return
	}
	fmt.Fprintf(out, "## mcprove batch: %s\n\n**%s**: %s, in %s\n\n", markdown(g.Config), upper(g.Grade()), gradeCounts(g), markdown(duration(g.Duration)))
	servers := table{{"Status", "Server", "Target", "Tools", "Proven", "Latency"}}
	for _, s := range g.Servers {
		servers = append(servers, []string{upper(s.Grade()), s.Name, s.Target, fmt.Sprint(len(s.Tools)), fmt.Sprint(len(s.Proven)), duration(s.Duration)})
	}
	servers.writeMarkdown(out)
	for _, s := range g.Servers {
		if s.Grade() != report.Pass || s.Waivers != nil {
			fmt.Fprintf(out, "### %s\n\n", markdown(s.Name))
			checkSummary(out, s)
		}
	}
}

func checkSummary(out io.Writer, c *report.Check) {
	checks, findings := table{{"Status", "Check", "Message"}}, table{{"Severity", "Issue", "Message", "Evidence", "Fix"}}
	for _, item := range c.Items {
		checks = append(checks, []string{upper(report.GradeOf(item.Findings...)), item.Name, item.Message})
	}
	for _, f := range flattened(c.Findings) {
		severity := upper(f.Severity)
		if f.Waived != "" {
			severity = "WAIVED: " + f.Waived
		}
		findings = append(findings, []string{severity, f.Code, f.Message, strings.Join(f.Notes, "\n"), f.Hint})
	}
	calls := table{{"Status", "Tool", "Source", "Issue", "Attempts", "Latency", "Error"}}
	for _, call := range c.Calls {
		calls = append(calls, []string{upper(call.Grade), call.Tool, call.Source, cmp.Or(call.Issue, &finding.Finding{}).Code, fmt.Sprint(max(len(call.Attempts), 1)), duration(call.Latency), call.Error})
	}
	checks.writeMarkdown(out)
	findings.writeMarkdown(out)
	if len(calls) > 1 {
		fmt.Fprint(out, "### Tool Call Dry-run\n\n")
	}
	calls.writeMarkdown(out)
	if c.Unproven != nil {
		fmt.Fprintf(out, "Unproven: %s\n\n", markdown(finding.List(unprovenNames(c))))
	}
}

// flattened replaces a summary of a file's problems by the problems.
func flattened(findings []*finding.Finding) (all []*finding.Finding) {
	for _, f := range findings {
		if f != nil && f.Findings != nil {
			all = append(all, flattened(f.Findings)...)
		} else if f != nil {
			all = append(all, f)
		}
	}
	return all
}

// RunSummary writes the job summary of a run of suites.
func RunSummary(out io.Writer, r *report.Run) {
	total := r.Summary()
	fmt.Fprintf(out, "## mcprove test\n\n**%s**: %d of %s passed, in %s\n\n", upper(r.Status), total.Passed, finding.Count(total.Total, "case"), markdown(duration(r.Duration)))
	suites, failures := table{{"Status", "Suite", "Passed", "Skipped", "Tools not exercised"}}, table{{"Suite", "Case", "Issue", "Message", "Fix"}}
	note := func(suite, id string, findings ...*finding.Finding) {
		for _, f := range flattened(findings) {
			failures = append(failures, []string{suite, id, f.Code, f.Message, strings.TrimSpace(f.Cause + "\n" + f.Hint)})
		}
	}
	for _, s := range r.Suites {
		counts := s.Summary()
		if s.Upstream != nil {
			fmt.Fprintf(out, "%s\n\n", markdown(s.File+": "+s.Upstream.String()))
		}
		suites = append(suites, []string{upper(s.Status), s.File, fmt.Sprintf("%d of %d", counts.Passed, counts.Total), fmt.Sprint(counts.Skipped), finding.List(s.Coverage.Unexercised)})
		for _, c := range slices.Concat(s.Setup, s.Cases, s.Teardown) {
			note(s.ID, c.ID, c.Findings...)
		}
		note(s.ID, "", s.OwnFindings()...)
	}
	note("", "", r.Findings...)
	suites.writeMarkdown(out)
	failures.writeMarkdown(out)
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func annotate(out io.Writer, title string, findings ...*finding.Finding) {
	for _, f := range flattened(findings) {
		level := map[report.Grade]string{report.Fail: "error", report.Warn: "warning"}[report.GradeOf(f)]
		if level == "" {
			continue
		}
		properties := "title=" + commandProperty.Replace(plain(title))
		if s := f.Source; s != nil {
			properties += fmt.Sprintf(",file=%s,line=%d,col=%d", commandProperty.Replace(plain(s.File)), s.Line, s.Column)
		}
		text := strings.Join(slices.Concat([]string{f.Message}, f.Notes, []string{"", f.Code + ": " + f.Hint}), "\n")
		fmt.Fprintf(out, "::%s %s::%s\n", level, properties, commandData.Replace(strings.Join(plainLines(text), "\n")))
	}
}

// GateAnnotations writes a workflow command for each finding of a check that counts.
func GateAnnotations(out io.Writer, g *report.Gate) {
	for _, s := range g.Servers {
		for _, item := range s.Items {
			annotate(out, cmp.Or(s.Name, s.Target)+": "+item.Name, item.Findings...)
		}
	}
}

// RunAnnotations writes a workflow command for each finding of a run.
func RunAnnotations(out io.Writer, r *report.Run) {
	for _, s := range r.Suites {
		for _, c := range slices.Concat(s.Setup, s.Cases, s.Teardown) {
			annotate(out, s.ID+": "+c.ID, c.Findings...)
		}
		annotate(out, s.ID, s.OwnFindings()...)
	}
	annotate(out, "mcprove", r.Findings...)
}
