package suite

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
)

// form is the shape of an operation or an assertion: its fields, of which the first few are required.
type form struct {
	name     string
	required int
	fields   []string
}

func newForm(name string, required int, fields string) form {
	return form{name, required + 1, strings.Fields("type " + fields)}
}

type forms []form

func (all forms) names() []string {
	names := make([]string, len(all))
	for i, f := range all {
		names[i] = f.name
	}
	return names
}

// shaped checks an object against the form that its type names, and returns that name, or "".
func (r *reader) shaped(n document.Node, what string, all forms) string {
	if !r.Is(n, document.Object) {
		return ""
	}
	kind := r.Need(n, what, "type")
	for _, f := range all {
		if kind.Is(f.name) {
			r.Fields(n, f.name, f.required, f.fields...)
			return f.name
		}
	}
	return r.OneOf(kind, "a type of "+strings.TrimPrefix(what, "an "), all.names()...)
}

var operations = forms{
	newForm(CallTool, 1, "tool input"),
	newForm(ListTools, 0, ""),
	newForm("listResources", 0, ""),
	newForm("listResourceTemplates", 0, ""),
	newForm(ReadResource, 1, "uri"),
	newForm("listPrompts", 0, ""),
	newForm("getPrompt", 1, "prompt input"),
	newForm("complete", 1, "argument prompt uri ref value context"),
	newForm(AnyRequest, 1, "method params"),
}

func (r *reader) operation(n document.Node) Operation {
	o := Operation{n, r.shaped(n, "an operation", operations)}
	for key, value := range n.Members() {
		switch {
		case o.Type == "" || r.deferred(value):
		case key.Is("tool") || key.Is("uri") || key.Is("prompt") || key.Is("method"):
			r.Text(value)
		case key.Is("input") || key.Is("params") || key.Is("ref") || key.Is("context"):
			r.Is(value, document.Object)
		case key.Is("value"):
			r.String(value)
		case key.Is("argument") && value.Kind() != document.String:
			r.Fields(value, "the argument", 2, "name", "value")
		}
	}
	if o.Type == "complete" && cmp.Or(n.Get("prompt"), n.Get("uri"), n.Get("ref")).IsZero() {
		r.Report(n, "MISSING_REQUIRED_FIELD", "complete needs what to complete for").Try(`add "prompt", or "uri" for a resource template`)
	}
	return o
}

// Input returns the arguments of a tool or a prompt.
func (o Operation) Input() jsontext.Value {
	if input := o.Node.Get("input"); input.Exists() {
		return input.Compact()
	}
	return jsontext.Value("{}")
}

// Request returns the method and params that the operation sends.
func (o Operation) Request() (method string, params []byte) {
	n := o.Node
	switch o.Type {
	case CallTool:
		return "tools/call", document.Obj().Set("name", n.Get("tool").Raw()).Set("arguments", o.Input()).Bytes()
	case ReadResource:
		return "resources/read", document.Obj().Set("uri", n.Get("uri").Raw()).Bytes()
	case "getPrompt":
		return "prompts/get", document.Obj().Set("name", n.Get("prompt").Raw()).Set("arguments", o.Input()).Bytes()
	case "complete":
		ref, argument := n.Get("ref").Compact(), n.Get("argument").Compact()
		if prompt := n.Get("prompt"); prompt.Exists() {
			ref = document.Obj().Text("type", "ref/prompt").Set("name", prompt.Raw()).Bytes()
		} else if uri := n.Get("uri"); uri.Exists() {
			ref = document.Obj().Text("type", "ref/resource").Set("uri", uri.Raw()).Bytes()
		}
		if argument.Kind() == '"' {
			argument = document.Obj().Set("name", argument).Text("value", n.Get("value").Text()).Bytes()
		}
		return "completion/complete", document.Obj().Set("ref", ref).Set("argument", argument).Set("context", n.Get("context").Compact()).Bytes()
	case AnyRequest:
		return n.Get("method").Text(), n.Get("params").Compact()
	}
	return listMethods[o.Type], nil
}

var listMethods = map[string]string{
	ListTools: "tools/list", "listResources": "resources/list", "listResourceTemplates": "resources/templates/list", "listPrompts": "prompts/list",
}

// IsList reports whether the operation is a list, which is fetched through all its pages.
func (o Operation) IsList() bool { return listMethods[o.Type] != "" }
