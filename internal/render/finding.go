package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

const (
	indent     = "    "
	labelWidth = 10
)

func code(f *finding.Finding) string {
	if f.Subcode != "" {
		return f.Code + "/" + f.Subcode
	}
	return f.Code
}

// Error writes a finding that stopped a command, with the problems inside it.
func (t Terminal) Error(f *finding.Finding) {
	t.line(t.paint(red, "error"), " [", code(f), "]: ", plain(f.Message))
	if len(f.Findings) == 0 {
		t.source(f.Source)
		t.details(f)
		t.repeat(f.Repeat)
	}
	for _, inner := range f.Findings {
		t.line()
		if inner.Findings != nil || inner.Source == nil && inner.Path == "" {
			t.Error(inner)
			continue
		}
		where := ""
		if inner.Path != "" {
			where = t.paint(dim, "  at "+plain(inner.Path))
		}
		t.line("  ", t.paint(red, code(inner)), "  ", plain(inner.Message), where)
		t.source(inner.Source)
		t.details(inner)
	}
}

// field writes labelled lines.
func (t Terminal) field(label string, lines ...string) {
	for _, line := range lines {
		t.line(indent, t.paint(dim, pad(label, labelWidth)), line)
		label = ""
	}
}

// prose writes a labelled text, wrapped if the output is a terminal.
func (t Terminal) prose(label, text string) {
	if text == "" {
		return
	}
	lines := []string{plain(text)}
	if t.Width > 0 {
		lines = plainLines(ansi.Wrap(lines[0], t.columns()-len(indent)-labelWidth, ""))
	}
	t.field(label, lines...)
}

// quoted writes lines that a server wrote, behind a bar.
func (t Terminal) quoted(label string, lines []string) {
	for _, line := range lines {
		t.field(label, t.paint(dim, "│ ")+plain(strings.ReplaceAll(line, "\t", "    ")))
		label = ""
	}
}

func (t Terminal) repeat(command string) {
	if command != "" {
		t.field("repeat", t.paint(cyan, plain(command)))
	}
}

// source shows a place in a user's file, with a mark under it.
func (t Terminal) source(s *finding.Source) {
	if s == nil {
		return
	}
	t.line(indent, t.paint(cyan, fmt.Sprintf("%s:%d:%d", plain(s.File), s.Line, s.Column)))
	visible := func(text string) string { return plain(strings.ReplaceAll(text, "\t", "  ")) }
	number := strconv.Itoa(s.Line)
	room := t.columns() - len(indent) - len(number) - 3
	before, marked, after := visible(s.Before), visible(strings.TrimRight(s.Marked, " \t")), visible(s.After)
	if keep := max(room/3, room-width(marked)-min(width(after), 20)); width(before) > keep {
		before = ansi.TruncateLeft(before, width(before)-keep+1, "…")
	}
	t.line(indent, t.paint(dim, number+" │ "), cut(before+marked+after, room))
	marks := strings.Repeat("^", max(1, min(width(marked), room-width(before))))
	t.line(indent, t.paint(dim, pad("", len(number))+" │ "), pad("", width(before)), t.paint(red, marks))
}

// findings writes the findings of one case or call: each with its place, then the command that repeats them.
func (t Terminal) findings(findings []*finding.Finding) {
	repeat := ""
	for i, f := range findings {
		if i > 0 {
			t.line()
		}
		if i == 0 || f.Source == nil || findings[i-1].Source == nil || *f.Source != *findings[i-1].Source {
			t.source(f.Source)
		}
		t.statement(f)
		t.details(f)
		if f.Repeat != "" {
			repeat = f.Repeat
		}
	}
	t.repeat(repeat)
}

// statement says what is wrong.
func (t Terminal) statement(f *finding.Finding) {
	times := ""
	if f.Count > 1 {
		times = fmt.Sprintf(" (%d times)", f.Count)
	}
	switch {
	case f.Wanted != "" && len(f.Violations) > 0 && f.Violations[0].Code == finding.Differs && f.Code == "PATH_MISMATCH":
		t.prose("expected", finding.Clip(f.Wanted, 100))
	case f.Wanted != "":
		t.prose("expected", f.Wanted)
		t.prose("got", f.Got)
	default:
		label := map[finding.Severity]string{finding.Fail: "problem", finding.Warn: "warning", finding.Note: "note"}[f.Severity]
		t.prose(label, f.Message+times+" ["+code(f)+"]")
	}
}

// details writes the evidence, the cause and the remedy.
func (t Terminal) details(f *finding.Finding) {
	t.prose("cause", f.Cause)
	label := "where"
	for i, v := range f.Violations {
		switch {
		case v.Code == finding.Differs && i == 0:
			t.field("diff", t.difference(v)...)
		case v.Code == finding.Differs:
			t.field("", t.difference(v)...)
		case len(v.Actual) > 0 && v.Code != "ADDITIONAL_PROPERTY":
			t.prose(label, v.Path+" "+v.Message+"; it is "+finding.Clip(string(v.Actual), 120))
		default:
			t.prose(label, v.Path+" "+v.Message)
		}
		label = ""
	}
	if more := f.TotalViolations - len(f.Violations); more > 0 {
		t.field("", fmt.Sprintf("… and %d more", more))
	}
	t.quoted("seen", f.Notes)
	t.quoted("stderr", f.Stderr)
	for _, remark := range f.Remarks {
		t.prose("note", remark)
	}
	t.prose("affects", f.Affects)
	t.prose("try", f.Hint)
}

// difference shows one differing value as removed and added lines. Of a long text it shows where the two part.
func (t Terminal) difference(v finding.Violation) []string {
	lines := []string{plain(v.Path)}
	before, after := []string{string(v.Expected)}, []string{string(v.Actual)}
	if a, b := document.Of(v.Expected).Text(), document.Of(v.Actual).Text(); a != "" && b != "" && strings.Contains(a+b, "\n") {
		before, after = strings.Split(a, "\n"), strings.Split(b, "\n")
		same := 0
		for ; min(len(before), len(after)) > 1 && before[0] == after[0]; same++ {
			before, after = before[1:], after[1:]
		}
		for min(len(before), len(after)) > 1 && before[len(before)-1] == after[len(after)-1] {
			before, after = before[:len(before)-1], after[:len(after)-1]
		}
		lines[0] += fmt.Sprintf(", from line %d", same+1)
	}
	room, shared := t.columns()-len(indent)-labelWidth-2, 0
	for shared < min(len(before[0]), len(after[0])) && before[0][shared] == after[0][shared] {
		shared++
	}
	side := func(sign string, color style, texts []string) {
		for i, text := range texts[:min(len(texts), 8)] {
			if i == 0 && shared > room/2 {
				text = "…" + strings.ToValidUTF8(text[shared-room/4:], "")
			}
			if text != "" || len(texts) > 1 {
				lines = append(lines, t.paint(color, sign+cut(plain(text), room)))
			}
		}
	}
	side("- ", red, before)
	side("+ ", green, after)
	return lines
}

// Text returns findings as a terminal would show them with no colour, for reports that embed them.
func Text(findings ...*finding.Finding) string {
	var out strings.Builder
	Terminal{Out: &out}.findings(findings)
	return out.String()
}

// ErrorText is Text for a finding that stopped a command.
func ErrorText(f *finding.Finding) string {
	var out strings.Builder
	Terminal{Out: &out}.Error(f)
	return out.String()
}

// Warnings writes findings that stop nothing.
func (t Terminal) Warnings(findings []*finding.Finding) {
	for _, f := range findings {
		t.headed(f)
	}
}
