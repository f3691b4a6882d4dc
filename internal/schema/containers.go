package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcprove/mcprove/internal/document"
)

// member returns the schemas that a member of an object has to fit.
func (a all) member(name string) (schemas all) {
	for _, s := range a {
		before := len(schemas)
		if declared := s.Properties[name]; declared != nil {
			schemas = append(schemas, declared)
		}
		for _, pattern := range patterns(s) {
			if pattern.MatchString(name) {
				schemas = append(schemas, s.PatternProperties[pattern])
			}
		}
		if other, ok := s.AdditionalProperties.(*jsonschema.Schema); ok && len(schemas) == before {
			schemas = append(schemas, other)
		}
	}
	for _, s := range a {
		if s.UnevaluatedProperties != nil && schemas == nil {
			schemas = append(schemas, s.UnevaluatedProperties)
		}
	}
	return schemas
}

func patterns(s *jsonschema.Schema) []jsonschema.Regexp {
	return slices.SortedFunc(maps.Keys(s.PatternProperties), func(a, b jsonschema.Regexp) int { return cmp.Compare(a.String(), b.String()) })
}

// item returns the schemas that an element of an array has to fit.
func (a all) item(index int) (schemas all) {
	for _, s := range a {
		tuple, rest := s.PrefixItems, s.Items2020
		switch items := s.Items.(type) {
		case *jsonschema.Schema:
			rest = items
		case []*jsonschema.Schema:
			tuple = items
			rest, _ = s.AdditionalItems.(*jsonschema.Schema)
		}
		if index < len(tuple) {
			schemas = append(schemas, tuple[index])
		} else if rest != nil {
			schemas = append(schemas, rest)
		}
	}
	return schemas
}

// bounds returns the tightest of the limits that the schemas set.
func (a all) bounds(limits func(*jsonschema.Schema) (least, most *int)) (least, most int) {
	most = 1 << 30
	for _, s := range a {
		low, high := limits(s)
		least, most = max(least, *cmp.Or(low, &least)), min(most, *cmp.Or(high, &most))
	}
	return least, most
}

// declared returns the names of an object's declared and required members, in the order written.
func (g *sampler) declared(flat all) (names []string, required map[string]bool) {
	required = map[string]bool{}
	seen := map[string]bool{}
	for _, s := range flat {
		for _, name := range s.Required {
			required[name] = true
		}
		for _, name := range append(g.written(s).Get("properties").Keys(), s.Required...) {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names, required
}

// wantsOptional decides on an optional member. Deep down there are none, which is what ends a recursion.
func (g *sampler) wantsOptional(depth, try int) bool {
	switch {
	case depth > 3 || try > 8 && depth > 0:
		return false
	case g.Random != nil || try > 3 || try > 0 && g.Optional:
		return g.dice.IntN(2) == 0
	}
	return g.Optional && depth < 3
}

func (g *sampler) object(flat all, depth, try int) document.Node {
	names, required := g.declared(flat)
	least, most := flat.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinProperties, s.MaxProperties })
	chosen := maps.Clone(required)
	for _, name := range names {
		if len(chosen) < most && (len(chosen) < least || g.wantsOptional(depth, try)) {
			chosen[name] = true
		}
	}
	// What the chosen members bring with them may bring more.
	for settled := false; !settled; {
		size := len(flat) + len(required)
		for _, s := range flat {
			for _, name := range slices.Sorted(maps.Keys(chosen)) {
				needs, _ := s.Dependencies[name].([]string)
				needed, _ := s.Dependencies[name].(*jsonschema.Schema)
				if needed = cmp.Or(needed, s.DependentSchemas[name]); needed != nil && !slices.Contains(flat, needed) {
					flat = slices.Concat(flat, g.flatten(all{needed}, try))
				}
				for _, other := range slices.Concat(needs, s.DependentRequired[name], s.Required) {
					chosen[other], required[other] = true, true
					if !slices.Contains(names, other) {
						names = append(names, other)
					}
				}
			}
		}
		settled = size == len(flat)+len(required)
	}
	for extra := 0; len(chosen) < least && extra < least+8; extra++ {
		if name := g.memberName(flat, extra); !chosen[name] {
			names, chosen[name] = append(names, name), true
		}
	}
	object := document.Obj()
	for _, name := range names {
		if !chosen[name] {
			continue
		}
		value := g.varied(flat.member(name), name, depth+1, try)
		if !value.Exists() && required[name] {
			return document.Node{}
		}
		object.Set(name, value.Raw())
	}
	return object.Node()
}

// varied is value, with choices by chance once the plain ones have failed the value that it is to be part of.
func (g *sampler) varied(schemas all, name string, depth, try int) document.Node {
	if try > 1 && g.Random == nil && g.dice.IntN(2) == 0 {
		g.Random = g.dice
		defer func() { g.Random = nil }()
	}
	return g.value(schemas, name, depth)
}

func (g *sampler) memberName(flat all, index int) string {
	for _, s := range flat {
		if s.PropertyNames != nil {
			return g.varied(all{s.PropertyNames}, "key", 1, 2*index).Text()
		} else if known := patterns(s); len(known) > 0 {
			return g.matching(known[index%len(known)].String(), index)
		}
	}
	return fmt.Sprintf("key%d", index+1)
}

func (g *sampler) array(flat all, name string, depth, try int) document.Node {
	least, most := flat.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinItems, s.MaxItems })
	size, unique := 1, false
	var contained all
	for _, s := range flat {
		tuple, _ := s.Items.([]*jsonschema.Schema)
		size, unique = max(size, len(tuple), len(s.PrefixItems)), unique || s.UniqueItems
		for i := 0; s.Contains != nil && i < min(*cmp.Or(s.MinContains, new(1)), 1000); i++ {
			contained = append(contained, s.Contains)
		}
	}
	if g.Random != nil || try > 0 {
		size = g.dice.IntN(size + 3)
	}
	if depth > 4 {
		size = 0
	}
	if size = min(max(size, least, len(contained)), most); size > g.budget {
		return document.Node{}
	}
	var items []jsontext.Value
	seen := map[string]bool{}
	for i := range size {
		schemas := flat.item(i)
		if from := size - len(contained); i >= from && i-from < len(contained) { // last, since a tuple fixes the first places
			schemas = append(schemas, contained[i-from])
		}
		value := g.varied(schemas, name, depth+1, try)
		for again := 0; unique && seen[value.Identity()] && again < 40; again++ {
			value = g.varied(schemas, name, depth+1, 2)
		}
		if !value.Exists() {
			break
		}
		items, seen[value.Identity()] = append(items, value.Raw()), true
	}
	return document.Of(document.Join(items))
}
