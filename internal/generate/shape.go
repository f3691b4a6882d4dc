package generate

import (
	"regexp"
	"slices"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/redact"
)

// fieldName matches a key that names a field, and not one that is data, such as an id, a date or a path.
var fieldName = regexp.MustCompile(`^[\pL$@_][\pL_-]*\d{0,3}[\pL_-]*$`)

// shapeOf returns a schema that all the values fit, made of what they have in common: types and the names of fields.
// It is absent if they have nothing in common. A null says nothing of what may come in its place.
func shapeOf(values []document.Node, r *redact.Redactor, depth int) document.Node {
	const deepest, widest = 4, 30
	if len(values) == 0 || values[0].Kind() == document.Null || slices.ContainsFunc(values, func(v document.Node) bool { return v.Kind() != values[0].Kind() }) {
		return document.Node{}
	}
	shape := document.Obj().Text("type", string(values[0].Kind()))
	if depth == deepest {
		return shape.Node()
	}
	var items []document.Node
	for _, value := range values {
		for _, item := range value.Items() {
			items = append(items, item)
		}
	}
	if !slices.ContainsFunc(values, func(v document.Node) bool { return v.Len() == 0 }) {
		shape.Set("items", shapeOf(items, r, depth+1).Raw())
	}
	var required []string
	properties := document.Obj()
	for _, key := range values[0].Keys() {
		if len(required) == widest || !fieldName.MatchString(key) || r.Text(key) != key || slices.Contains(append(required, "_meta", "resultType", "ttlMs", "cacheScope"), key) {
			continue
		}
		members := make([]document.Node, len(values))
		for i, value := range values {
			members[i] = value.Get(key)
		}
		if !slices.ContainsFunc(members, document.Node.IsZero) {
			required = append(required, key)
			properties.Set(key, shapeOf(members, r, depth+1).Raw())
		}
	}
	if required != nil {
		shape.Set("required", document.Encode(required)).Set("properties", properties.Bytes())
	}
	return shape.Node()
}
