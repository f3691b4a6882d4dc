package generate

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// entry is a case in the making.
type entry struct {
	id, name string
	// plan is set for the call of a tool, and operation for anything else.
	plan      *plan
	operation document.Node
	listed    []*wire.Tool
	// written is the whole case, if a model wrote it.
	written document.Node
	// arguments describes the input of a prompt, or of the URI template.
	arguments *schema.Schema
	template  wire.Template

	input   document.Node
	invalid bool
	links   []link
	// bodies holds what it got each time that it succeeded.
	bodies []document.Node

	// status is that of its approval, and failure its last one.
	status, skip string
	failure      *finding.Finding
	dropped      bool
}

// link says that a field's value came from a fact.
type link struct {
	field string
	fact  *fact
}

// entries returns the cases in the order that they run. A tool's violations come before its calls,
// so that what they name is still there and is not yet taken.
func (g *generator) entries() []*entry {
	all := slices.Clone(g.others)
	late := slices.DeleteFunc(slices.Clone(all), func(e *entry) bool { return e.arguments == nil })
	all = slices.DeleteFunc(all, func(e *entry) bool { return e.arguments != nil })
	for _, p := range g.plans {
		if p.phase > read {
			all, late = append(all, late...), nil
		}
		all = append(append(all, p.violations...), p.calls...)
	}
	return slices.DeleteFunc(slices.Concat(all, late, g.proposed), func(e *entry) bool { return e.dropped })
}

// request returns the entry's operation with an input.
func (e *entry) request(input document.Node) document.Node {
	switch {
	case e.plan != nil:
		return suite.Call(e.plan.tool.Name, input)
	case e.template != "":
		return document.Obj().Copy(e.operation).Text("uri", strings.NewReplacer("%7B%7B", "{{", "%7D%7D", "}}").Replace(e.template.Expand(input))).Node()
	}
	return document.Obj().Copy(e.operation).Set("input", input.Raw()).Node()
}

// cases writes the entries out. A value that a case which runs has given is captured there.
func (g *generator) cases(shapes bool) (cases []jsontext.Value) {
	entries := g.entries()
	inputs, captures := make([]document.Node, len(entries)), map[*entry]*document.Builder{}
	earlier, captured := map[*entry]bool{}, map[*fact]bool{}
	for i, e := range entries {
		twins := map[document.Node]document.Node{}
		leaves(e.input, place{}, func(at place, leaf document.Node) {
			for _, l := range e.links {
				f := l.fact
				same := document.Equal(leaf, f.value)
				if e.template != "" { // a capture goes into the URI as it is
					same = leaf.Text() == f.value.Plain() && url.PathEscape(leaf.Text()) == leaf.Text()
				}
				if l.field != at.name || !same || f.path == "" || !earlier[f.giver] {
					continue
				} else if f.capture == "" {
					f.capture = g.captures.Take(suite.Slug("value", f.label()))
				}
				twins[leaf] = document.From("{{" + f.capture + "}}")
				if captures[f.giver] == nil {
					captures[f.giver] = document.Obj()
				}
				if !captured[f] {
					captured[f] = true
					captures[f.giver].Set(f.capture, f.source())
				}
			}
			if text := leaf.Text(); !twins[leaf].Exists() && g.Redactor.Leaked(text) != nil {
				twins[leaf] = document.From("example")
			}
		})
		inputs[i], earlier[e] = e.input.Replace(twins), e.skip == "" && e.status != suite.ServerDefect
	}
	for i, e := range entries {
		c := document.Obj().Text("id", e.id)
		if e.skip != "" {
			c.Text("skip", e.skip)
		}
		if e.written.Exists() {
			cases = append(cases, c.Copy(e.written, "id").Bytes())
			continue
		}
		c.Text("name", g.Redactor.Text(e.name))
		if e.plan != nil && !g.mayCall(e.plan.tool) {
			c.Set("needsConsent", []byte("true"))
		}
		c.Set("operation", e.request(inputs[i]).Raw())
		if captures[e] != nil {
			c.Set("capture", captures[e].Bytes())
		}
		cases = append(cases, c.Set("assertions", g.assertions(e, shapes)).Bytes())
	}
	return cases
}

// brokenText matches what a tool that answers in prose gives when it has broken without saying so.
var brokenText = regexp.MustCompile(`^(Error:|undefined$|$)`)

func (g *generator) assertions(e *entry, shapes bool) jsontext.Value {
	var all []jsontext.Value
	for _, tool := range e.listed {
		all = append(all, document.Obj().Text("type", "toolExists").Text("tool", tool.Name).Bytes())
	}
	if all != nil {
		return document.Join(all)
	}
	all = append(all, document.Obj().Text("type", "isError").Set("expected", document.Encode(e.invalid)).Bytes(), []byte(`{"type":"noLeaks"}`))
	if shapes && e.status == suite.Passed && len(e.bodies) > 1 && e.operation.Get("type").Text() != "getPrompt" {
		if shape := shapeOf(e.bodies, g.Redactor, 0); shape.Get("required").Exists() || shape.Get("type").Is("array") {
			all = append(all, document.Obj().Text("type", "bodyMatchesSchema").Set("schema", shape.Raw()).Bytes())
		} else if e.plan != nil && !slices.ContainsFunc(e.bodies, func(body document.Node) bool { return brokenText.MatchString(body.Text()) }) {
			text := document.Obj().Text("type", "string").Set("not", document.Obj().Text("pattern", brokenText.String()).Bytes())
			all = append(all, document.Obj().Text("type", "bodyMatchesSchema").Set("schema", text.Bytes()).Bytes())
		}
	}
	return document.Join(all)
}

var braces = regexp.MustCompile(`\{\{ *([\pL_][\pL\pN_-]*) *\}\}`)

// compose returns the suite. Where a server's own example holds a {{name}}, a var keeps that as it is.
func (g *generator) compose(id, name string, cases []jsontext.Value) document.Node {
	vars := map[string]string{}
	for _, match := range braces.FindAllStringSubmatch(string(document.Join(cases)), -1) {
		if !g.captures[match[1]] && len(g.captures) > 0 {
			vars[match[1]] = match[0]
		}
	}
	if len(vars) == 0 {
		return suite.Compose(id, name, nil, cases)
	}
	return suite.Compose(id, name, document.Encode(vars), cases)
}
