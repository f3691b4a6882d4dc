package wire

import "github.com/mcprove/mcprove/internal/document"

// ArgumentSchema returns the input schema that a list of a prompt's arguments amounts to.
func ArgumentSchema(arguments []document.Node) document.Node {
	properties, required, seen := document.Obj(), []string{}, map[string]bool{}
	for _, argument := range arguments {
		if name := argument.Get("name").Text(); !seen[name] {
			seen[name] = true
			properties.Set(name, document.Obj().Text("type", "string").Text("description", argument.Get("description").Text()).Bytes())
			if argument.Get("required").True() {
				required = append(required, name)
			}
		}
	}
	return document.Obj().Text("type", "object").Set("properties", properties.Bytes()).Set("required", document.Encode(required)).Node()
}
