package wire

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/schema"
)

const base64Prefix, base64Suffix = "=?base64?", "?="

// EncodeHeader makes text safe as the value of an Mcp-Name or Mcp-Param header.
func EncodeHeader(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) || strings.TrimSpace(text) != text ||
		strings.HasPrefix(text, base64Prefix) && strings.HasSuffix(text, base64Suffix) {
		return base64Prefix + base64.StdEncoding.EncodeToString([]byte(text)) + base64Suffix
	}
	return text
}

// DecodeHeader is the inverse of EncodeHeader.
func DecodeHeader(value string) (text string, ok bool) {
	inner, wrapped := strings.CutPrefix(value, base64Prefix)
	if inner, closed := strings.CutSuffix(inner, base64Suffix); wrapped && closed {
		decoded, err := base64.StdEncoding.DecodeString(inner)
		return string(decoded), err == nil
	}
	return value, true
}

// IsToken reports whether text can be the name of an HTTP header.
func IsToken(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) })
}

// HeaderParam is an argument that the modern HTTP transport repeats in a header.
type HeaderParam struct {
	Header   string
	Location []string
}

// HeaderParams returns the valid x-mcp-header annotations of an input schema, and what is wrong with the others.
func HeaderParams(input document.Node) (params []HeaderParam, problems []string) {
	if !strings.Contains(string(input.Raw()), "x-mcp-header") {
		return nil, nil
	}
	schema.Walk(input, func(s schema.Subschema) {
		annotation := s.Value.Get("x-mcp-header")
		header := "Mcp-Param-" + annotation.Text()
		primitive := func(t document.Node) bool { return t.Is("string") || t.Is("integer") || t.Is("boolean") }
		types := slices.DeleteFunc(s.Value.Get("type").List(), func(t document.Node) bool { return t.Is("null") })
		var problem string
		switch {
		case !annotation.Exists():
			return
		case !IsToken(annotation.Text()):
			problem = "is not a header name"
		case len(s.Names) == 0 || slices.ContainsFunc(s.Keywords, func(k string) bool { return k != "properties" }):
			problem = "is not reached through properties alone"
		case len(types) != 1 || !primitive(types[0]):
			problem = "is not on a string, integer or boolean"
		case slices.ContainsFunc(params, func(p HeaderParam) bool { return strings.EqualFold(p.Header, header) }):
			problem = "is used twice"
		default:
			params = append(params, HeaderParam{header, slices.Clone(s.Names)})
			return
		}
		problems = append(problems, fmt.Sprintf("x-mcp-header %s at %s %s", annotation, s.Path, problem))
	})
	return params, problems
}

// MirroredHeaders returns the headers, before encoding, that repeat parts of a modern request.
func MirroredHeaders(method string, params document.Node, annotated []HeaderParam) map[string]string {
	headers := map[string]string{"Mcp-Method": method}
	var name document.Node
	switch {
	case method == "tools/call" || method == "prompts/get":
		name = params.Get("name")
	case method == "resources/read":
		name = params.Get("uri")
	case strings.HasPrefix(method, "tasks/"):
		name = params.Get("taskId")
	}
	if name.Kind() == document.String {
		headers["Mcp-Name"] = name.Text()
	}
	for _, param := range annotated {
		value := params.Get("arguments").At(param.Location...)
		if whole, ok := value.Int(); ok {
			headers[param.Header] = strconv.FormatInt(whole, 10)
		} else if value.Kind() == document.String {
			headers[param.Header] = value.Text()
		} else if value.Kind() == document.Bool || value.Kind() == document.Number {
			headers[param.Header] = value.String()
		}
	}
	return headers
}

// ModernHeader returns the HTTP headers of a modern request.
func ModernHeader(revision Revision, method string, params document.Node, annotated []HeaderParam) http.Header {
	header := http.Header{}
	header.Set("MCP-Protocol-Version", string(revision))
	for name, text := range MirroredHeaders(method, params, annotated) {
		header.Set(name, EncodeHeader(text))
	}
	return header
}
