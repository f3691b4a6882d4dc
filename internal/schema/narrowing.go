package schema

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// Narrowings says where a value that fits the schema from may not fit the schema to. For an input that is what
// breaks callers. For an output, with the new schema as from, it is what breaks readers; an added field is then no
// narrowing, and a removed one is.
func Narrowings(from, to *Schema, output bool) []string {
	c := comparison{from.sampler(Wish{}), to.sampler(Wish{}), output, map[[2]string]bool{}}
	found := c.compare(all{from.compiled}, all{to.compiled}, "$")
	if found == nil && !output {
		return refusedSample(from, to)
	}
	return found
}

// refusedSample tries values, for what no comparison of keywords shows, such as choices that now exclude each other.
func refusedSample(from, to *Schema) []string {
	values := []document.Node{from.Sample(Wish{}), from.Sample(Wish{Optional: true})}
	for _, edge := range from.Edges(100, values...) {
		values = append(values, edge.Value)
	}
	for _, value := range values {
		if value.Exists() && to.Validate(value) != nil {
			return []string{"$ no longer takes " + finding.Clip(value.String(), 200)}
		}
	}
	return nil
}

type comparison struct {
	from, to *sampler
	output   bool
	// open holds the pairs being compared, so that a recursive schema ends.
	open map[[2]string]bool
}

// branches returns the alternatives that schemas allow, each flattened, up to a number that keeps comparing cheap.
func branches(schemas, flat all) (alternatives []all) {
	for len(schemas) > 0 && (schemas[0] == nil || slices.Contains(flat, schemas[0])) {
		schemas = schemas[1:]
	}
	if len(schemas) == 0 {
		return []all{flat}
	}
	s := schemas[0]
	rest, flat := slices.Concat(schemas[1:], references(s), s.AllOf), append(slices.Clone(flat), s)
	choices := slices.Concat(s.AnyOf, s.OneOf)
	if len(choices) == 0 {
		return branches(rest, flat)
	}
	for _, choice := range choices {
		if len(alternatives) < 64 {
			alternatives = append(alternatives, branches(append(all{choice}, rest...), flat)...)
		}
	}
	return alternatives
}

func (a all) key() (key string) {
	for _, s := range a {
		key += s.Location + " "
	}
	return key
}

func (c comparison) compare(from, to all, path string) (found []string) {
	pair := [2]string{from.key(), to.key()}
	if c.open[pair] || len(c.open) > deepest {
		return nil
	}
	c.open[pair] = true
	defer delete(c.open, pair)
	for _, old := range branches(from, nil) {
		if members := cmp.Or(c.from.keyword(old, "enum"), c.from.keyword(old, "const")); members.Exists() {
			for _, member := range members.List() {
				if from.accept(member) && !to.accept(member) {
					found = append(found, c.say(path, "no longer takes %s", "may now be %s", member))
				}
			}
			continue
		}
		for _, kind := range old.types() {
			if kind == "integer" && slices.Contains(old.types(), "number") || old.refuseAll() {
				continue
			}
			fewest, matched := []string{c.say(path, "no longer takes %s", "may now be %s", document.Kind(kind).Article())}, false
			for _, candidate := range branches(to, nil) {
				if slices.Contains(candidate.types(), kind) && !candidate.refuseAll() {
					if problems := c.within(old, candidate, kind, path); !matched || len(problems) < len(fewest) {
						fewest, matched = problems, true
					}
				}
			}
			found = append(found, fewest...)
		}
	}
	return slices.Compact(found)
}

func (a all) refuseAll() bool {
	return slices.ContainsFunc(a, func(s *jsonschema.Schema) bool { return s.Bool != nil && !*s.Bool })
}

func (c comparison) say(path, ofInput, ofOutput string, args ...any) string {
	if c.output {
		return path + " " + fmt.Sprintf(ofOutput, args...)
	}
	return path + " " + fmt.Sprintf(ofInput, args...)
}

// limitsOf gives the keywords that limit each type.
var limitsOf = map[string][]string{
	"string":  {"minLength", "maxLength", "pattern", "format"},
	"integer": {"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"},
	"number":  {"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"},
	"array":   {"minItems", "maxItems", "uniqueItems", "contains", "minContains", "maxContains"},
	"object":  {"minProperties", "maxProperties", "propertyNames", "dependentRequired", "dependentSchemas", "dependencies"},
}

// within compares two flattened schemas for values of one type.
func (c comparison) within(from, to all, kind, path string) (found []string) {
	for _, keyword := range append([]string{"enum", "const", "not", "if", "then", "else"}, limitsOf[kind]...) {
		if limit := c.to.keyword(to, keyword); limit.Exists() && !c.implied(from, keyword, limit, kind == "integer") {
			found = append(found, c.say(path, "now has %s %s", "no longer keeps to %s %s", keyword, finding.Clip(limit.String(), 80)))
		}
	}
	switch kind {
	case "array":
		for i := 0; i == 0 || !slices.Equal(from.item(i), from.item(i-1)) || !slices.Equal(to.item(i), to.item(i-1)); i++ {
			found = append(found, c.compare(from.item(i), to.item(i), document.ItemPath(path, i))...)
		}
	case "object":
		found = append(found, c.members(from, to, path)...)
	}
	return found
}

// implied reports whether the schemas already hold values to a keyword's limit.
func (c comparison) implied(from all, keyword string, limit document.Node, whole bool) bool {
	own := c.from.keyword(from, keyword)
	in := from.interval(whole)
	reaches := func(bound *big.Rat, steps int64, sign int) bool {
		if bound == nil {
			return false
		}
		edge := decimal(bound)
		if !from.accept(edge) && in.step != nil {
			edge = decimal(in.near(bound, steps))
			if steps < 0 && from.accept(decimal(in.near(bound, 0))) {
				edge = decimal(in.near(bound, 0))
			}
		}
		order := document.CompareNumbers(edge, limit) * sign
		return order > 0 || order == 0 && (!strings.HasPrefix(keyword, "exclusive") || !from.accept(edge))
	}
	switch {
	case document.Equal(own, limit) || limit.String() == "false" && keyword == "uniqueItems":
		return true
	case keyword == "propertyNames" && limit.String() == `{"type":"string"}`, whole && strings.TrimPrefix(limit.String(), "-") == "9007199254740991":
		return true // Zod writes these for any record and any integer
	case keyword == "enum" && slices.Equal(from.types(), []string{"boolean"}):
		return strings.Contains(limit.String(), "true") && strings.Contains(limit.String(), "false")
	case limit.Kind() != document.Number || keyword == "const":
		return false
	case strings.HasSuffix(keyword, "inimum"):
		return reaches(in.low, 1, 1)
	case strings.HasSuffix(keyword, "aximum"):
		return reaches(in.high, -1, -1)
	case keyword == "multipleOf":
		step, _ := new(big.Rat).SetString(limit.String())
		return in.step != nil && step.Quo(in.step, step).IsInt()
	case strings.HasPrefix(keyword, "min"):
		return document.CompareNumbers(cmp.Or(own, document.From(0)), limit) >= 0
	}
	return own.Exists() && document.CompareNumbers(own, limit) <= 0
}

func (c comparison) members(from, to all, path string) (found []string) {
	had, needed := c.from.declared(from)
	has, needs := c.to.declared(to)
	for _, name := range has {
		switch at := document.MemberPath(path, name); {
		case c.output && !slices.Contains(had, name):
			found = append(found, at+" is gone")
		case needs[name] && !needed[name]:
			found = append(found, c.say(at, "is now required", "may now be missing"))
		}
	}
	for _, name := range had {
		if at := document.MemberPath(path, name); slices.Contains(has, name) {
			found = append(found, c.compare(from.member(name), to.member(name), at)...)
		} else if !c.output {
			found = append(found, at+" is gone")
		}
	}
	// Any other member stands for the values of a map.
	const other = "\x00"
	closed := func(a all) bool {
		return slices.ContainsFunc(a, func(s *jsonschema.Schema) bool { return s.AdditionalProperties == false })
	}
	if !closed(from) && closed(to) && !c.output {
		found = append(found, path+" no longer takes other fields")
	} else if isMap := len(had) == 0 && !closed(from); isMap || from.member(other) != nil {
		found = append(found, c.compare(from.member(other), to.member(other), path+".*")...)
	}
	return found
}
