package wire

import (
	"net/url"
	"regexp"

	"github.com/mcprove/mcprove/internal/document"
)

// Template is the URI template of a resource.
type Template string

var templateVariable = regexp.MustCompile(`\{([+#./;?&]?)([^{}]*)\}`)

// Schema returns the input schema of the variables that a URI needs. Those of a query are optional, and left out.
func (t Template) Schema() document.Node {
	var variables []document.Node
	for _, match := range templateVariable.FindAllStringSubmatch(string(t), -1) {
		if operator := match[1]; operator != ";" && operator != "?" && operator != "&" {
			variables = append(variables, document.Obj().Text("name", match[2]).Set("required", []byte("true")).Node())
		}
	}
	return ArgumentSchema(variables)
}

// Expand returns the URI for an input that fits Schema.
func (t Template) Expand(input document.Node) string {
	return templateVariable.ReplaceAllStringFunc(string(t), func(variable string) string {
		match := templateVariable.FindStringSubmatch(variable)
		switch value := input.Get(match[2]).Text(); match[1] {
		case "":
			return url.PathEscape(value)
		case "+":
			return value
		case "/", ".", "#":
			return match[1] + value
		}
		return ""
	})
}
