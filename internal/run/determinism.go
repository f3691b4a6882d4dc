package run

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
	"github.com/mcprove/mcprove/internal/suite"
)

// compare holds a second pass against this one, and reports the first difference of each case.
func (p *pass) compare(second *pass) {
	if failure := second.result.Error; failure != nil {
		failure.Message = "the second pass could not start: " + failure.Message
		p.result.Findings = append(p.result.Findings, failure)
		return
	}
	if !finding.AnyFails(p.result.Findings) {
		for _, f := range (&report.Suite{Setup: second.result.Setup, Teardown: second.result.Teardown, Findings: second.result.Findings}).AllFindings() {
			if f.Severity == finding.Fail {
				f.Message = "in the second pass: " + f.Message
				p.result.Findings = append(p.result.Findings, f)
			}
		}
	}
	verdict := &report.Determinism{Conclusion: "consistentWithoutReset"}
	if p.ResetCommand != "" {
		verdict.Conclusion = "deterministic"
	}
	for i, c := range p.cases {
		a, b := p.result.Cases[i], second.result.Cases[i]
		if a.Operation.Status == report.NotRun && b.Operation.Status == report.NotRun {
			verdict.Skipped++
			continue
		}
		verdict.Compared++
		d := report.Difference{CaseID: a.ID, CaseName: cmp.Or(a.Name, a.ID), ToolName: a.Tool}
		sameStep := func(x, y report.Step) bool { return x.Status == y.Status }
		var f *finding.Finding
		switch {
		case a.Status != b.Status:
			d.Kind, d.FirstValue, d.SecondValue = "status", string(a.Status), string(b.Status)
			f = finding.New("NONDETERMINISTIC", "%s is %s in the first pass and %s in the second", a.ID, a.Status, b.Status)
			for _, why := range b.Findings {
				f.Quote(why.Message)
			}
		case !slices.EqualFunc(a.Assertions, b.Assertions, sameStep):
			d.Kind, d.FirstValue, d.SecondValue = "assertion", statuses(a.Assertions), statuses(b.Assertions)
			f = finding.New("NONDETERMINISTIC", "the assertions of %s are %s, then %s", a.ID, d.FirstValue, d.SecondValue)
		default:
			f = p.compareReplies(p.replies[c], second.replies[c], &d)
		}
		if f == nil {
			continue
		}
		if f.Hint == "" && p.ResetCommand == "" {
			f.Because("the first pass may have left state behind").Try("restore the state before each pass with --reset-cmd")
		} else if f.Hint == "" {
			f.Try("look for randomness, a clock or a race in the server")
		}
		f.Tool, f.Source = a.Tool, c.Operation.Node.Source()
		p.report(f)
		verdict.Differences, verdict.Conclusion = append(verdict.Differences, d), "nondeterministic"
	}
	p.result.Determinism = verdict
}

func statuses(steps []report.Step) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = string(step.Status)
	}
	return strings.Join(names, ", ")
}

// stable returns a reply without what is volatile, and with the JSON in its text blocks parsed.
func (p *pass) stable(o *outcome) document.Node {
	o = o.overwritten(p.suite.Volatile, volatileJSON)
	texts := map[document.Node][]byte{}
	for _, text := range o.texts() {
		texts[text] = document.Embedded(text.Text()).Raw()
	}
	reply := cmp.Or(o.failure, o.result).Edit(func(n document.Node) []byte { return texts[n] })
	return document.Obj().Copy(reply, "_meta", "ttlMs").Node()
}

var (
	bodyPrefix = regexp.MustCompile(`^(contents?\[\d+\]\.text|structuredContent)`)
	timestamp  = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d|\d\d?:\d\d:\d\d|^1\d{9}(\d{3})?(\.\d+)?$`)
	randomID   = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{16,}\b`)
)

func (p *pass) compareReplies(first, second *outcome, d *report.Difference) *finding.Finding {
	if first == nil || second == nil {
		return nil
	}
	a, b := p.stable(first), p.stable(second)
	diff := document.Diff(a, b)
	if diff == nil {
		return nil
	}
	f := finding.New("NONDETERMINISTIC", "").With(diff)
	shownA, shownB := p.stable(p.shown(first)).Masked(p.Redactor), p.stable(p.shown(second)).Masked(p.Redactor)
	for i := range f.Violations {
		v := &f.Violations[i]
		v.Expected, v.Actual = shownAt(shownA, v.Location).Compact(), shownAt(shownB, v.Location).Compact()
	}
	at := f.Violations[0]
	plain := func(n document.Node) string { return p.Redactor.Excerpt(n.Plain()) }
	x, y := document.Of(at.Expected), document.Of(at.Actual)
	d.Kind, d.Path, d.FirstValue, d.SecondValue = "response", p.Redactor.Excerpt(strings.TrimPrefix(at.Path, "$.")), plain(x), plain(y)
	if prefix := bodyPrefix.FindString(d.Path); prefix != "" {
		d.BodyPath = "$" + d.Path[len(prefix):]
	} else if first.operation.Type != suite.CallTool && first.body().value == first.result {
		d.BodyPath = "$." + d.Path
	}
	f.Path, f.Message = d.BodyPath, fmt.Sprintf("the reply of %s differs between the two passes, at %s", d.CaseID, d.Path)
	both := func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(d.FirstValue) && pattern.MatchString(d.SecondValue)
	}
	switch {
	case reordered(a, b, at.Location):
		d.Hint, f.Cause = "order", "the same items come in another order"
		return f.Try("have the server sort them")
	case both(randomID):
		d.Hint, f.Cause = "randomId", "it looks like a random id"
	case both(timestamp):
		d.Hint, f.Cause = "timestamp", "it looks like the time of day"
	case x.Kind() == document.Number && y.Kind() == document.Number:
		d.Hint, f.Cause = "numericDrift", "it looks like a counter, a measurement or a random number"
	default:
		return f
	}
	switch d.BodyPath {
	case "":
		return f.Try("have the server leave it out")
	case "$": // as volatile, that would leave nothing to compare in any case
		return f.Try(`if it is meant to vary, have the server answer in JSON, so that "volatile" can name the part; or leave the case out with --run or --tag`)
	}
	return f.Try(`if it is meant to vary, add %s to the suite's "volatile"`, d.BodyPath)
}

// reordered reports whether some array on the way to a location has the same items in both values.
func reordered(a, b document.Node, location []string) bool {
	sorted := func(list document.Node) (items []string) {
		for _, item := range list.Items() {
			items = append(items, item.Identity())
		}
		slices.Sort(items)
		return items
	}
	for _, step := range location {
		if a.Kind() == document.Array && slices.Equal(sorted(a), sorted(b)) {
			return true
		}
		a, b = a.At(step), b.At(step)
	}
	return false
}
