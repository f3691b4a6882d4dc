package schema

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// Variant is a valid value with one place in it changed.
type Variant struct {
	// Kind is the rule that is broken or the edge that is touched: missing, type, enum, minimum, maximum,
	// multiple, min-length, max-length, pattern, min-items, max-items or unique.
	Kind     string
	Location []string
	Value    document.Node
}

// Violations returns variants of the valid values that each break exactly one rule, the outer rules first, and each
// rule once. No lenient server could coerce them into valid ones. Formats and stray keys are left alone, since
// healthy servers let those through.
func (s *Schema) Violations(limit int, valid ...document.Node) []Variant {
	return s.variants(limit, valid, func(v Variant) bool {
		broken := s.Validate(v.Value)
		if v.Kind == "type" && len(broken) > 0 { // a wrong type is outside an enum as well
			broken = slices.CompactFunc(broken, func(a, b finding.Violation) bool { return a.Path == b.Path })
		}
		return len(broken) == 1 && slices.Equal(broken[0].Location, v.Location) && slices.Contains(breaks[v.Kind], broken[0].Code)
	})
}

// Edges returns valid variants of the valid values: at each bound, and with each member of an enum.
func (s *Schema) Edges(limit int, valid ...document.Node) []Variant {
	return s.variants(limit, valid, nil)
}

// breaks gives the codes of the violation that each kind of variant is meant to cause.
var breaks = map[string][]string{
	"missing": {"REQUIRED_MISSING"}, "type": {"TYPE_MISMATCH", "NO_ALTERNATIVE"}, "enum": {"ENUM_MISMATCH", "CONST_MISMATCH", "NO_ALTERNATIVE"},
	"minimum": {"MINIMUM", "EXCLUSIVE_MINIMUM"}, "maximum": {"MAXIMUM", "EXCLUSIVE_MAXIMUM"}, "multiple": {"MULTIPLE_OF"},
	"min-length": {"MIN_LENGTH"}, "max-length": {"MAX_LENGTH"}, "pattern": {"PATTERN"},
	"min-items": {"MIN_ITEMS"}, "max-items": {"MAX_ITEMS"}, "unique": {"UNIQUE_ITEMS"},
}

// place is a value inside a valid one, with the schemas that apply to it.
type place struct {
	root, value document.Node
	schemas     all
	location    []string
}

// variants walks the values breadth first. With a test it keeps the first change of each kind at each place
// that passes it, and with none every change that is valid.
func (s *Schema) variants(limit int, valid []document.Node, test func(Variant) bool) (found []Variant) {
	g, done := s.sampler(Wish{}), map[string]bool{}
	var queue []place
	for _, root := range valid {
		queue = append(queue, place{root, root, all{s.compiled}, nil})
	}
	for ; len(queue) > 0 && len(found) < limit; queue = queue[1:] {
		p := queue[0]
		flat := g.applying(p.schemas, p.value)
		offer := func(kind string, location []string, replacement []byte) {
			key := kind + "\x00" + strings.Join(location, "\x00")
			if test == nil {
				key += string(replacement)
			}
			if done[key] || len(found) == limit {
				return
			}
			v := Variant{kind, location, p.root.Replace(map[document.Node]document.Node{p.value: document.Of(replacement)})}
			if test != nil && test(v) || test == nil && s.Validate(v.Value) == nil {
				found, done[key] = append(found, v), true
			}
		}
		_, required := g.declared(flat)
		for key, member := range p.value.Members() {
			location := append(slices.Clone(p.location), key.Text())
			// A server may fill in a default, whatever its schema calls required.
			if schemas := flat.member(key.Text()); required[key.Text()] && !g.keyword(g.applying(schemas, member), "default").Exists() {
				offer("missing", location, document.Obj().Copy(p.value, key.Text()).Bytes())
			}
			queue = append(queue, place{p.root, member, flat.member(key.Text()), location})
		}
		for i, item := range p.value.Items() {
			if schemas := flat.item(i); i == 0 || !slices.Equal(schemas, flat.item(i-1)) {
				queue = append(queue, place{p.root, item, schemas, append(slices.Clone(p.location), strconv.Itoa(i))})
			}
		}
		if p.location != nil {
			g.changes(flat, p.value, func(kind string, replacement []byte) { offer(kind, p.location, replacement) })
		}
	}
	return found
}

// applying expands schemas along the branches that a value takes.
func (g *sampler) applying(schemas all, value document.Node) all {
	takes := func(s *jsonschema.Schema) bool { return all{s}.accept(value) }
	pick := func(branches all) *jsonschema.Schema {
		if at := slices.IndexFunc(branches, takes); at >= 0 {
			return branches[at]
		}
		return nil
	}
	return schemas.expand(pick, func(s *jsonschema.Schema) all {
		if s.If != nil && takes(s.If) {
			return all{s.Then}
		}
		return all{s.Else}
	})
}

// changes offers other values for a place, on both sides of each of its limits.
func (g *sampler) changes(flat all, value document.Node, offer func(kind string, replacement []byte)) {
	const longest = 5000 // a longer text or list would make a case unreadable
	// Text becomes a number or a flag under coercion, and anything becomes text or a list of one. An object becomes nothing.
	if value.Kind() == document.Object {
		offer("type", []byte("12345"))
	} else {
		offer("type", []byte(`{"wrong":"type"}`))
	}
	if members := cmp.Or(g.keyword(flat, "enum"), g.keyword(flat, "const")); members.Exists() {
		for _, member := range append(members.List(), document.From("not-an-option"), document.From(987654321)) {
			if member.Kind() == value.Kind() {
				offer("enum", member.Compact())
			}
		}
		return
	}
	switch value.Kind() {
	case document.Number:
		in := flat.interval(!slices.Contains(flat.types(), "number"))
		for _, steps := range []int64{0, 1, -1} {
			// JavaScript rounds what lies beyond its safe integers, perhaps back into the range.
			safe := func(bound *big.Rat) bool {
				return bound != nil && new(big.Rat).Abs(bound).Cmp(big.NewRat(1<<53-2, 1)) < 0
			}
			if safe(in.low) {
				offer("minimum", decimal(in.near(in.low, steps)).Raw())
			}
			if safe(in.high) {
				offer("maximum", decimal(in.near(in.high, steps)).Raw())
			}
		}
		if current, ok := new(big.Rat).SetString(value.String()); ok && g.keyword(flat, "multipleOf").Exists() {
			for _, step := range []*big.Rat{big.NewRat(1, 1), big.NewRat(-1, 1), new(big.Rat).Mul(in.step, big.NewRat(1, 2))} {
				offer("multiple", decimal(new(big.Rat).Add(current, step)).Raw())
			}
		}
	case document.String:
		least, most := flat.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinLength, s.MaxLength })
		text := []rune(cmp.Or(value.Text(), "x"))
		sized := func(size int) []byte {
			return document.Quote(string(text[:min(size, len(text))]) + strings.Repeat(string(text[len(text)-1]), max(0, size-len(text))))
		}
		offer("min-length", sized(least))
		if least > 0 {
			offer("min-length", sized(least-1))
		}
		if most < longest {
			offer("max-length", sized(most))
			offer("max-length", sized(most+1))
		}
		for _, filler := range []string{"!", "x", "0", " "} {
			if g.keyword(flat, "pattern").Exists() {
				offer("pattern", document.Quote(strings.Repeat(filler, max(least, min(most, 3)))))
			}
		}
	case document.Array:
		least, most := flat.bounds(func(s *jsonschema.Schema) (*int, *int) { return s.MinItems, s.MaxItems })
		var items []jsontext.Value
		for _, item := range value.Items() {
			items = append(items, item.Raw())
		}
		offer("min-items", document.Join(items[:min(least, len(items))]))
		if least > 0 {
			offer("min-items", document.Join(items[:least-1]))
		}
		unique := g.keyword(flat, "uniqueItems").True()
		if unique && len(items) > 0 {
			offer("unique", document.Join(append([]jsontext.Value{items[0]}, items[:min(len(items), max(most-1, 1))]...)))
		}
		for try := 0; most <= 100 && len(items) <= most && try < 400; try++ {
			if len(items) == most {
				offer("max-items", document.Join(items))
			}
			failures := 0
			if unique { // so that it is chosen by chance
				failures = 2
			}
			next := g.varied(flat.item(len(items)), "", 2, failures).Raw()
			if next != nil && (!unique || !slices.ContainsFunc(items, func(item jsontext.Value) bool { return string(item) == string(next) })) {
				items = append(items, next)
			}
		}
		if len(items) > most {
			offer("max-items", document.Join(items))
		}
	}
}
