// Package mock stands in for an MCP server, from a definition file.
package mock

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/yosida95/uritemplate/v3"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/target"
	"github.com/mcprove/mcprove/internal/wire"
)

// Format is the prefix of the codes that a definition file can give.
const Format document.Format = "MOCK"

// Definition is what a mock offers and how it replies.
type Definition struct {
	// Warnings are about what was accepted but is probably a mistake.
	Warnings []*finding.Finding
	// BearerToken, if set, is required over HTTP.
	BearerToken string

	root        document.Node
	revisions   []string
	pageSize    int
	strict      bool
	firstState  string
	states      map[string]bool
	lists       map[string][]document.Node
	tools       map[string]*wire.Tool
	prompts     map[string]document.Node
	resources   map[string]document.Node
	templates   []template
	completions []document.Node
	// rules holds the responses by what they answer.
	rules map[subject]*rules
}

type template struct {
	listed  document.Node
	pattern *uritemplate.Template
}

// subject is what a response answers: a tool, a prompt, a resource or template, or any other method.
type subject struct{ kind, name string }

// Load reads a definition file. The error is a finding that holds every problem.
func Load(path string) (*Definition, error) {
	root, err := Format.Load(path)
	if err != nil {
		return nil, err
	}
	return Read(path, root)
}

type reader struct {
	target.Reader
	*Definition
}

func newReader(d *Definition) *reader {
	return &reader{target.Reader{Reader: new(document.Reader), Lookup: target.Settings{}.Lookup}, d}
}

// fields checks that n is an object. MCPeak's definitions may have any extra key, so one that looks like a
// misspelling is only a warning.
func (r *reader) fields(n document.Node, what string, known ...string) bool {
	for key := range n.Members() {
		if slices.ContainsFunc(known, key.Is) {
			continue
		}
		unused := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return n.Get(name).Exists() })
		if near := finding.Nearest(key.Text(), unused); near != "" {
			r.Warn(key, "UNKNOWN_FIELD", "%s has no field %q, so it is ignored", what, key.Text()).Try("did you mean %q?", near)
		}
	}
	return r.Is(n, document.Object)
}

// Read makes a definition of a document.
func Read(name string, root document.Node) (*Definition, error) {
	d := &Definition{
		root: root, lists: map[string][]document.Node{}, tools: map[string]*wire.Tool{}, prompts: map[string]document.Node{},
		resources: map[string]document.Node{}, rules: map[subject]*rules{},
	}
	r := newReader(d)
	if r.fields(root, "a mock", "tools", "responses", "resources", "resourceTemplates", "prompts", "completions", "$schema", "name", "version",
		"instructions", "revisions", "pageSize", "state", "strict", "bearerToken") &&
		cmp.Or(root.Get("resources"), root.Get("resourceTemplates"), root.Get("prompts")).IsZero() {
		r.Need(root, "a mock", "tools")
	}
	d.pageSize, d.strict, d.BearerToken = r.Int(root.Get("pageSize"), 1, 1<<30), r.Bool(root.Get("strict")), r.Expand(root.Get("bearerToken"))
	if token := root.Get("bearerToken"); token.Kind() == document.String && d.BearerToken == "" {
		r.Report(token, "INVALID_VALUE", "the bearer token is empty, so nothing would be required").Try("set it, or remove the field")
	}
	r.String(root.Get("instructions"))
	d.firstState, d.revisions = cmp.Or(r.Text(root.Get("state")), "start"), wire.Revisions
	if revisions := r.List(root.Get("revisions")); len(revisions) > 0 {
		d.revisions = nil
		for _, revision := range revisions {
			d.revisions = append(d.revisions, r.OneOf(revision, "a protocol revision", wire.Revisions...))
		}
		slices.Sort(d.revisions)
	}
	for method, key := range wire.ListKeys {
		d.lists[method] = r.List(root.Get(key))
	}
	r.readTools()
	r.readResources()
	r.readPrompts()
	r.readResponses(r.List(root.Get("responses")))
	d.Warnings = r.Reader.Warnings
	if err := r.Err(Format, name); err != nil {
		return nil, err
	}
	return d, nil
}

// named reads the name that tells an item from the others in its list.
func (r *reader) named(item document.Node, what, key string, taken func(string) bool) string {
	name := r.Text(r.Need(item, what, key))
	if name != "" && taken(name) {
		r.Warn(item.Get(key), "DUPLICATE_NAME", "%s %q is there twice; both are listed, and this one is used", key, name).Try("remove one of the two")
	}
	return name
}

func (r *reader) readTools() {
	for _, n := range r.lists["tools/list"] {
		if !r.fields(n, "a tool", "name", "inputSchema", "outputSchema", "description", "title", "annotations") {
			continue
		}
		tool := wire.NewTool(n)
		r.tools[r.named(n, "a tool", "name", func(name string) bool { return r.tools[name] != nil })] = tool
		if input := r.Need(n, "a tool", "inputSchema"); input.Exists() && !input.Get("type").Is("object") {
			r.Warn(input, "TOOL_SCHEMA_INVALID", "hosts refuse an input schema whose type is not object").Try(`add "type": "object"`)
		}
		r.usable(n.Get("inputSchema"), tool.Input)
		r.usable(n.Get("outputSchema"), tool.Output)
	}
}

// usable warns of a broken schema. It is still listed, since that is one way to test a client.
func (r *reader) usable(source document.Node, compile func() (*schema.Schema, error)) {
	_, err := compile()
	if broken, ok := errors.AsType[*schema.Error](err); ok {
		f := r.Warn(cmp.Or(broken.Problems[0].At, source), "TOOL_SCHEMA_INVALID", "the schema is broken, so nothing is checked against it: %v", err)
		f.Try("mend it, unless a broken schema is what you want to serve")
	}
}

func (r *reader) readResources() {
	read := func(n document.Node, what, key string, taken func(string) bool) string {
		if !r.fields(n, what, key, "name", "text", "blob", "mimeType", "description", "title") {
			return ""
		}
		r.Text(r.Need(n, what, "name"))
		if _, err := base64.StdEncoding.DecodeString(r.String(n.Get("blob"))); err != nil {
			r.Report(n.Get("blob"), "INVALID_VALUE", "the blob is not Base64").Try(`encode it, or use "text"`)
		}
		name := r.named(n, what, key, taken)
		if cmp.Or(n.Get("text"), n.Get("blob")).Exists() {
			r.fallback(subject{"resource", name}, n, document.Obj().Set("contents", document.Join([]jsontext.Value{contents(n)})).Node())
		}
		return name
	}
	for _, n := range r.lists["resources/list"] {
		r.resources[read(n, "a resource", "uri", func(uri string) bool { return r.resources[uri].Exists() })] = n
	}
	for _, n := range r.lists["resources/templates/list"] {
		pattern, err := uritemplate.New(n.Get("uriTemplate").Text())
		if err != nil {
			r.Report(n.Get("uriTemplate"), "INVALID_VALUE", "this is not a URI template: %v", err).Try("write it as in note://by-id/{id}")
			continue
		}
		r.templates = append(r.templates, template{n, pattern})
		read(n, "a resource template", "uriTemplate", func(string) bool { return false })
	}
}

// contents makes the contents of a resource from its listing. Its URI is filled in when it is read.
func contents(resource document.Node) jsontext.Value {
	return document.Obj().Set("mimeType", resource.Get("mimeType").Raw()).Set("text", resource.Get("text").Raw()).Set("blob", resource.Get("blob").Raw()).Bytes()
}

func (r *reader) readPrompts() {
	for _, n := range r.lists["prompts/list"] {
		if !r.fields(n, "a prompt", "name", "arguments", "messages", "description", "title") {
			continue
		}
		name := r.named(n, "a prompt", "name", func(name string) bool { return r.prompts[name].Exists() })
		r.prompts[name] = n
		for _, argument := range r.List(n.Get("arguments")) {
			if r.Is(argument, document.Object) {
				r.Text(r.Need(argument, "an argument", "name"))
			}
		}
		if messages := n.Get("messages"); messages.Exists() {
			r.fallback(subject{"prompt", name}, n, document.Obj().Set("messages", messages.Raw()).Node())
		}
	}
	r.completions = r.List(r.root.Get("completions"))
	for _, n := range r.completions {
		if r.Fields(n, "a completion", 2, "argument", "values", "prompt", "resource") {
			r.Text(n.Get("argument"))
			r.Texts(n.Get("values"))
			r.subject(n, "prompt", "resource")
		}
	}
}

// subject reads what a response or a completion is for, which is one of the given kinds.
func (r *reader) subject(n document.Node, kinds ...string) (s subject) {
	for _, kind := range kinds {
		if name := n.Get(kind); name.Exists() && s.kind == "" {
			s = subject{kind, r.Text(name)}
		}
	}
	if s.kind == "" {
		r.Report(n, "MISSING_REQUIRED_FIELD", "this says nothing of what it is for").Try("add one of: %s", strings.Join(kinds, ", "))
	} else if s.name != "" && !r.declares(s) {
		problem := r.Report(n.Get(s.kind), "INVALID_VALUE", "there is no %s %q", s.kind, s.name).Try("declare it under %q", s.kind+"s")
		if near := finding.Nearest(s.name, r.names(s.kind)); near != "" {
			problem.Try("did you mean %q?", near)
		}
	}
	return s
}

func (d *Definition) declares(s subject) bool {
	switch s.kind {
	case "tool":
		return d.tools[s.name] != nil
	case "prompt":
		return d.prompts[s.name].Exists()
	case "resource":
		return d.resources[s.name].Exists() || slices.ContainsFunc(d.templates, func(t template) bool { return t.pattern.Raw() == s.name || t.pattern.Match(s.name) != nil })
	}
	return true
}

// names lists the tools, prompts, or resources and templates.
func (d *Definition) names(kind string) (names []string) {
	for _, item := range slices.Concat(d.lists[kind+"s/list"], d.lists[kind+"s/templates/list"]) {
		names = append(names, wire.ItemName(item))
	}
	return names
}
