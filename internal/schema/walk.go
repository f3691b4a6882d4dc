package schema

import (
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

var (
	// holdsSchemas are the keywords whose value is a schema or a list of them.
	holdsSchemas = strings.Fields(`items additionalItems prefixItems contains unevaluatedItems additionalProperties
		unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema`)
	// namesSchemas are the keywords whose value is an object of schemas.
	namesSchemas = strings.Fields(`properties patternProperties $defs definitions dependentSchemas dependencies`)

	// Annotations are the keywords that describe and check nothing.
	Annotations = strings.Fields(`$schema $id $anchor $dynamicAnchor $recursiveAnchor $comment $vocabulary $defs definitions
		title description default examples deprecated readOnly writeOnly contentEncoding contentMediaType contentSchema`)
	// Keywords are all those of draft-07 and 2020-12, and our own.
	Keywords = slices.Concat(strings.Fields(`type const enum required minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
		minLength maxLength pattern format stringContains minItems maxItems uniqueItems minContains maxContains minProperties
		maxProperties dependentRequired $ref $dynamicRef $recursiveRef`), holdsSchemas, namesSchemas, Annotations)
)

// Subschema is a schema within another, or the root.
type Subschema struct {
	Value document.Node
	Path  string
	// Keywords are those on the way from the root to it, such as properties and items.
	Keywords []string
	// Names are the member names on that way, under keywords such as properties.
	Names []string
}

// Walk visits a schema and every schema inside it, boolean ones too, in document order. It follows no reference.
// The slices in a Subschema are valid only during the visit.
func Walk(root document.Node, visit func(Subschema)) { walk(Subschema{Value: root, Path: "$"}, visit) }

func walk(s Subschema, visit func(Subschema)) {
	if kind := s.Value.Kind(); kind != document.Object && kind != document.Bool {
		return
	}
	visit(s)
	for key, value := range s.Value.Members() {
		keyword := key.Text()
		holds, names := slices.Contains(holdsSchemas, keyword), slices.Contains(namesSchemas, keyword)
		if !holds && !names {
			continue
		}
		inner := Subschema{value, document.MemberPath(s.Path, keyword), append(s.Keywords, keyword), s.Names}
		if names {
			for name, member := range value.Members() {
				walk(Subschema{member, document.MemberPath(inner.Path, name.Text()), inner.Keywords, append(s.Names, name.Text())}, visit)
			}
			continue
		}
		walk(inner, visit)
		for i, item := range value.Items() {
			walk(Subschema{item, document.ItemPath(inner.Path, i), inner.Keywords, s.Names}, visit)
		}
	}
}

// Misspelling returns a member of an input that the schema does not declare, with the declared name
// that it is closest to and that the input lacks.
func (s *Schema) Misspelling(input document.Node) (given, declared string) {
	properties := s.Source.Get("properties")
	unused := without(properties.Keys(), input)
	for _, name := range without(input.Keys(), properties) {
		if near := finding.Nearest(name, unused); near != "" {
			return name, near
		}
	}
	return "", ""
}

// OnlyForContainers reports whether every check in the schema is one of objects or arrays, so that any other value passes.
func (s *Schema) OnlyForContainers() bool {
	container := strings.Fields(`properties required additionalProperties patternProperties propertyNames minProperties maxProperties
		dependentRequired items prefixItems contains minItems maxItems uniqueItems`)
	return !slices.ContainsFunc(s.Source.Keys(), func(key string) bool { return !slices.Contains(container, key) && !slices.Contains(Annotations, key) })
}
