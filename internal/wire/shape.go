package wire

import (
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// BlockSince gives the revision that brought each type of content block.
var BlockSince = map[string]Revision{"text": R1, "image": R1, "resource": R1, "audio": R2, "resource_link": R3}

// CheckResult returns RESULT_MALFORMED if a result lacks the shape that the revision gives it, or nil.
func CheckResult(revision Revision, method string, result document.Node) *finding.Finding {
	s := shape{revision: revision}
	switch {
	case !s.is(result, "", document.Object):
	case method == "tools/call":
		s.each(result, "content", s.block)
		s.optional(result, "isError", document.Bool)
		if structured := result.Get("structuredContent"); revision >= R3 && !revision.Modern() && structured.Kind() != document.Null {
			s.optional(result, "structuredContent", document.Object)
		}
	case method == "resources/read":
		s.each(result, "contents", s.contents)
	case method == "prompts/get":
		s.each(result, "messages", func(message document.Node) {
			if role := message.Get("role"); !role.Is("user") && !role.Is("assistant") {
				s.report(role, "role", `must be "user" or "assistant"`)
			}
			s.inside(message, "content", s.block)
		})
	case method == "completion/complete":
		s.inside(result, "completion", func(completion document.Node) {
			if values := completion.Get("values"); s.is(values, "values", document.Array) && values.Len() > 100 {
				s.report(document.Node{}, "values", "must have at most 100 items")
			}
		})
	case ListKeys[method] != "":
		needed := map[string]string{"resources/list": "uri", "resources/templates/list": "uriTemplate"}[method]
		s.each(result, ListKeys[method], func(item document.Node) {
			s.is(item.Get("name"), "name", document.String)
			if needed != "" {
				s.is(item.Get(needed), needed, document.String)
			} else if method == "tools/list" {
				s.is(item.Get("inputSchema"), "inputSchema", document.Object)
			}
		})
	}
	if s.found == nil {
		return nil
	}
	violations := make([]finding.Violation, len(s.found))
	cursor := result.Cursor()
	for i, v := range s.found {
		v.Path = cursor.Find(v.Location).Path
		violations[i] = v
	}
	return finding.New("RESULT_MALFORMED", "the result of %s does not have the shape that revision %s gives it", method, revision).
		With(violations).Try("mend the server: clients reject such a result")
}

type shape struct {
	revision Revision
	location []string
	found    []finding.Violation
}

func (s *shape) report(value document.Node, name, message string) {
	location := slices.Clone(s.location)
	if name != "" {
		location = append(location, name)
	}
	s.found = append(s.found, finding.Violation{Code: "RESULT_SHAPE", Location: location, Actual: value.Compact(), Message: message})
}

func (s *shape) is(value document.Node, name string, kind document.Kind) bool {
	if !value.Exists() {
		s.report(value, name, "is required")
	} else if value.Kind() != kind {
		s.report(value, name, "must be "+kind.Article()+", not "+value.Kind().Article())
	}
	return value.Kind() == kind
}

func (s *shape) optional(object document.Node, name string, kind document.Kind) {
	if value := object.Get(name); value.Exists() {
		s.is(value, name, kind)
	}
}

func (s *shape) enter(value document.Node, step string, check func(document.Node)) {
	if s.is(value, step, document.Object) {
		s.location = append(s.location, step)
		check(value)
		s.location = s.location[:len(s.location)-1]
	}
}

func (s *shape) inside(object document.Node, name string, check func(document.Node)) {
	s.enter(object.Get(name), name, check)
}

func (s *shape) each(object document.Node, name string, check func(document.Node)) {
	if list := object.Get(name); s.is(list, name, document.Array) {
		s.location = append(s.location, name)
		for i, item := range list.Items() {
			s.enter(item, strconv.Itoa(i), check)
		}
		s.location = s.location[:len(s.location)-1]
	}
}

func (s *shape) block(block document.Node) {
	kind := block.Get("type")
	switch since := BlockSince[kind.Text()]; {
	case since == "":
		s.report(kind, "type", "must be text, image, audio, resource or resource_link")
	case since > s.revision:
		s.report(kind, "type", "exists only from revision "+string(since))
	case kind.Is("text"):
		s.is(block.Get("text"), "text", document.String)
	case kind.Is("resource"):
		s.inside(block, "resource", s.contents)
	case kind.Is("resource_link"):
		s.is(block.Get("uri"), "uri", document.String)
		s.is(block.Get("name"), "name", document.String)
	default:
		s.binary(block, "data")
		s.is(block.Get("mimeType"), "mimeType", document.String)
	}
}

func (s *shape) contents(contents document.Node) {
	s.is(contents.Get("uri"), "uri", document.String)
	if contents.Get("blob").Kind() == document.String {
		s.binary(contents, "blob")
	} else {
		s.is(contents.Get("text"), "text", document.String)
	}
}

func (s *shape) binary(object document.Node, name string) {
	if data := object.Get(name); s.is(data, name, document.String) {
		unpadded := strings.NewReader(strings.TrimRight(data.Text(), "=\r\n"))
		if _, err := io.Copy(io.Discard, base64.NewDecoder(base64.RawStdEncoding, unpadded)); err != nil {
			s.report(data, name, "must be Base64")
		}
	}
}

// CheckOutput holds a successful result against the tool's outputSchema, and returns what is wrong or nil.
func (t *Tool) CheckOutput(revision Revision, result document.Node) *finding.Finding {
	if revision < R3 || result.Get("isError").True() {
		return nil
	}
	var f *finding.Finding
	structured := result.Get("structuredContent")
	switch output, err := t.Output(); {
	case err != nil:
		f = finding.New("TOOL_SCHEMA_INVALID", "the outputSchema of %s cannot be used: %v", t.Name, err).
			Try("mend the schema: clients that check results fail on it")
	case output == nil:
		return nil
	case !structured.Exists() || structured.Kind() == document.Null && !revision.Modern():
		f = finding.New("STRUCTURED_MISSING", "%s declares an outputSchema, but its result has no structuredContent", t.Name).
			Try("return structuredContent, or drop the outputSchema: clients reject the result as it is")
	default:
		violations := output.Validate(structured)
		if violations == nil {
			return nil
		}
		f = finding.New("OUTPUT_SCHEMA_MISMATCH", "the structuredContent of %s breaks the tool's own outputSchema", t.Name).
			With(violations).Try("mend the result or the schema: clients reject a result that does not fit")
	}
	f.Tool = t.Name
	return f
}
