package render

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/report"
)

// Listing writes what a server offers.
func (t Terminal) Listing(l *report.Listing) {
	t.line(t.server(&l.Server))
	section := func(title string, items []document.Node, heading func(document.Node) string) {
		if len(items) == 0 && title != "Tools" {
			return
		}
		t.line()
		t.line(t.paint(bold, fmt.Sprintf("%s (%d)", title, len(items))))
		for _, item := range items {
			t.line("  ", heading(item))
			if about := finding.OneLine(item.Get("description").Text()); about != "" {
				t.line("      ", t.paint(dim, cut(plain(about), t.columns()-6)))
			}
		}
	}
	named := func(item document.Node, key string) string { return t.paint(cyan, plain(item.Get(key).Text())) }
	section("Tools", l.Tools, func(tool document.Node) string {
		access := ""
		if hints := tool.Get("annotations"); hints.Get("destructiveHint").True() {
			access = t.paint(yellow, "  destructive")
		} else if hints.Get("readOnlyHint").True() {
			access = t.paint(green, "  read-only")
		}
		return named(tool, "name") + plain(signature(tool.Get("inputSchema"))) + access
	})
	resource := func(key string) func(document.Node) string {
		return func(item document.Node) string {
			return named(item, key) + "  " + plain(item.Get("name").Text()) + "  " + t.paint(dim, plain(item.Get("mimeType").Text()))
		}
	}
	section("Resources", l.Resources, resource("uri"))
	section("Resource templates", l.ResourceTemplates, resource("uriTemplate"))
	section("Prompts", l.Prompts, func(prompt document.Node) string {
		var names []string
		for _, argument := range prompt.Get("arguments").Items() {
			mark := ""
			if !argument.Get("required").True() {
				mark = "?"
			}
			names = append(names, argument.Get("name").Text()+mark)
		}
		return named(prompt, "name") + plain("("+strings.Join(names, ", ")+")")
	})
	for _, f := range l.Findings {
		t.line()
		t.headed(f)
	}
}

// signature shows a tool's input as a list of parameters, with ? after the optional ones.
func signature(input document.Node) string {
	var fields []string
	required := input.Get("required").List()
	for name, field := range input.Get("properties").Members() {
		optional := "?"
		if slices.ContainsFunc(required, func(n document.Node) bool { return n.Is(name.Text()) }) {
			optional = ""
		}
		fields = append(fields, name.Text()+optional+": "+typeName(field))
	}
	return "(" + strings.Join(fields, ", ") + ")"
}

func typeName(field document.Node) string {
	var names []string
	if members := field.Get("enum").List(); len(members) > 0 && len(members) <= 6 {
		for _, member := range members {
			names = append(names, member.String())
		}
		return strings.Join(names, "|")
	}
	for _, kind := range field.Get("type").List() {
		names = append(names, kind.Text())
		if kind.Is("array") {
			names[len(names)-1] = typeName(field.Get("items")) + "[]"
		}
	}
	for _, branch := range cmp.Or(field.Get("anyOf"), field.Get("oneOf")).Items() {
		names = append(names, typeName(branch))
	}
	ref := field.Get("$ref").Text()
	return cmp.Or(strings.Join(slices.Compact(names), "|"), ref[strings.LastIndex(ref, "/")+1:], "any")
}

// CallResult writes what a call returned: its text, with JSON laid out, and a line for each other block.
func (t Terminal) CallResult(c *report.Call) {
	show := func(text string) {
		for _, line := range plainLines(text) {
			_, _ = fmt.Fprintln(t.Out, line)
		}
	}
	structured := c.Result.Get("structuredContent")
	for _, block := range c.Result.Get("content").Items() {
		inner := document.Embedded(block.Get("text").Text())
		switch {
		case inner.Exists():
			show(string(document.Indented(inner.Raw())))
			if document.Equal(inner, structured) {
				structured = document.Node{}
			}
		case block.Get("text").Exists():
			show(block.Get("text").Text())
		case block.Get("data").Exists():
			size := base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(block.Get("data").Text(), "=")))
			t.Notice("[%s, %s, %s]", block.Get("type").Text(), block.Get("mimeType").Text(), finding.Count(size, "byte"))
		default:
			t.Notice("[%s %s]", block.Get("type").Text(), cmp.Or(block.Get("uri"), block.At("resource", "uri")).Text())
			if text := block.At("resource", "text"); text.Exists() {
				show(text.Text())
			}
		}
	}
	if structured.Exists() {
		if c.Result.Get("content").Len() > 0 {
			t.Notice("[structuredContent]")
		}
		show(string(document.Indented(structured.Raw())))
	}
}

// CallVerdict writes how a call went.
func (t Terminal) CallVerdict(c *report.Call) {
	mark := t.paint(green, "✓")
	if c.Status != report.Passed {
		mark = t.paint(red, "✗")
	}
	t.line(mark, " ", plain(c.Tool), "  ", t.paint(dim, duration(c.Duration)+" · "), t.server(&c.Server))
	t.findings(c.Findings)
	t.quoted("stderr", c.Stderr)
}
