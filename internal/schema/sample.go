package schema

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/redact"
)

// Wish says what kind of sample is wanted. The zero value asks for the plainest one.
type Wish struct {
	// Optional also fills in the optional fields.
	Optional bool
	// Random, if set, makes every choice, and adds awkward values to those that may be chosen.
	Random *rand.Rand
	// Suggest, if set, offers values to try first for a field of that name.
	Suggest func(name string) []document.Node
	// Invent, if set, picks the fields that get no example from the schema, since that may name a real thing.
	Invent func(name string) bool
}

// Sample returns a value that fits the schema, or an absent node if it finds none. The same wish gives the same
// value. URLs, hosts and addresses that it makes up are reserved ones that lead nowhere.
func (s *Schema) Sample(wish Wish) document.Node {
	return s.sampler(wish).value(all{s.compiled}, "", 0)
}

// all is schemas that a value has to fit at once.
type all []*jsonschema.Schema

func (a all) accept(value document.Node) bool {
	if !value.Exists() || hugeNumber(value).Exists() {
		return false
	}
	plain := value.Any()
	return !slices.ContainsFunc(a, func(s *jsonschema.Schema) bool { return s.Validate(plain) != nil })
}

type sampler struct {
	Wish
	source *document.Cursor
	// dice makes the choices of a retry, when the plain ones gave nothing that fits.
	dice *rand.Rand
	// budget bounds the search, since a schema may be one that nothing satisfies.
	budget int
}

func (s *Schema) sampler(wish Wish) *sampler {
	return &sampler{Wish: wish, source: s.Source.Cursor(), dice: cmp.Or(wish.Random, rand.New(rand.NewPCG(1, 2))), budget: 20000 + 20*len(s.Source.Raw())}
}

// written returns a compiled schema as it stands in the source.
func (g *sampler) written(s *jsonschema.Schema) document.Node {
	return g.source.Find(pointerSteps(s.Location)).Value
}

// keyword returns the first value that one of the schemas gives a keyword.
func (g *sampler) keyword(a all, name string) document.Node {
	for _, s := range a {
		if value := g.written(s).Get(name); value.Exists() {
			return value
		}
	}
	return document.Node{}
}

const deepest = 24

// value makes candidates until one fits. The first try makes the plainest choices, and later ones others.
func (g *sampler) value(schemas all, name string, depth int) document.Node {
	tries := 8
	if depth < 2 {
		tries = 48
	}
	for try := 0; try < tries && g.budget > 0 && depth < deepest; try++ {
		flat := g.flatten(schemas, try)
		if flat.refuseAll() {
			g.budget--
			continue
		}
		for candidate := range g.candidates(flat, name, depth, try) {
			g.budget--
			if schemas.accept(candidate) {
				return document.Of(candidate.Compact())
			}
		}
		g.budget--
	}
	return document.Node{}
}

// choose picks one of n things: in turn on the first tries, and then by chance.
func (g *sampler) choose(n, try int) int {
	if g.Random == nil && try < n {
		return try
	}
	return g.dice.IntN(n)
}

// expand follows references and allOf. Of each choice it takes the branch that pick returns, if any,
// and of each condition what decide returns.
func (a all) expand(pick func(branches all) *jsonschema.Schema, decide func(*jsonschema.Schema) all) (flat all) {
	for queue := slices.Clone(a); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s == nil || slices.Contains(flat, s) {
			continue
		}
		flat, queue = append(flat, s), append(append(queue, references(s)...), s.AllOf...)
		for _, branches := range []all{s.AnyOf, s.OneOf} {
			if len(branches) > 0 {
				queue = append(queue, pick(branches))
			}
		}
		queue = append(queue, decide(s)...)
	}
	return flat
}

// flatten expands schemas along the branches that a try chooses.
func (g *sampler) flatten(schemas all, try int) all {
	pick := func(branches all) *jsonschema.Schema {
		branches = slices.Clone(branches)
		slices.SortStableFunc(branches, func(a, b *jsonschema.Schema) int { return nullness(a) - nullness(b) })
		return branches[g.choose(len(branches), try)]
	}
	return schemas.expand(pick, func(s *jsonschema.Schema) all {
		if s.If != nil && g.choose(2, try) == 0 {
			return all{s.If, s.Then}
		}
		return all{s.Else}
	})
}

// references returns what a schema refers to. Its members may be nil.
func references(s *jsonschema.Schema) all {
	if s.DynamicRef != nil {
		return all{s.Ref, s.DynamicRef.Ref}
	}
	return all{s.Ref, s.RecursiveRef}
}

// nullness puts the null of an optional value last, since it exercises least.
func nullness(s *jsonschema.Schema) int {
	if s.Types != nil && slices.Equal(s.Types.ToStrings(), []string{"null"}) {
		return 1
	}
	return 0
}

// types returns the types that the schemas allow, the likeliest to be meant first.
func (a all) types() []string {
	kinds := []string{"string", "integer", "number", "boolean", "object", "array", "null"}
	implied := ""
	for _, s := range a {
		if s.Types != nil {
			allowed := s.Types.ToStrings()
			kinds = slices.DeleteFunc(kinds, func(kind string) bool {
				return !slices.Contains(allowed, kind) && (kind != "integer" || !slices.Contains(allowed, "number"))
			})
		}
		switch {
		case s.Properties != nil || s.Required != nil || s.MinProperties != nil:
			implied = "object"
		case s.Items != nil || s.Items2020 != nil || s.PrefixItems != nil || s.MinItems != nil || s.Contains != nil:
			implied = "array"
		case cmp.Or(s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf) != nil && slices.Contains(kinds, "integer"):
			implied = "integer"
		}
	}
	if implied == "" && len(kinds) > 1 && len(kinds) < 6 && kinds[0] == "string" && kinds[1] != "null" {
		implied = kinds[1] // a text that is allowed beside it is mostly that value spelt out
	}
	if at := slices.Index(kinds, implied); at > 0 {
		kinds = slices.Insert(slices.Delete(kinds, at, at+1), 0, implied)
	}
	return kinds
}

// candidates yields values that may fit: those that the schema itself names, then made-up ones.
func (g *sampler) candidates(flat all, name string, depth, try int) iter.Seq[document.Node] {
	return func(yield func(document.Node) bool) {
		named, closed := g.named(flat, name, depth, try)
		if g.Random != nil || try > 0 {
			g.dice.Shuffle(len(named), reflect.Swapper(named))
		}
		if !closed && (g.Random != nil || try > 0) && g.dice.IntN(4) > 0 {
			named = nil
		}
		kinds := flat.types()
		for _, value := range named {
			if !yield(value) {
				return
			}
		}
		if closed || len(kinds) == 0 {
			return
		}
		var made []document.Node
		switch kind := kinds[g.choose(len(kinds), try)]; kind {
		case "object":
			made = []document.Node{g.object(flat, depth, try)}
		case "array":
			made = []document.Node{g.array(flat, name, depth, try)}
		case "string":
			made = g.strings(flat, name, try)
		case "integer", "number":
			made = g.numbers(flat, kind == "integer")
		case "boolean": // false leaves off whatever the flag turns on
			made = []document.Node{document.From(false), document.From(true)}
		default:
			made = []document.Node{document.From(nil)}
		}
		if g.Random != nil || try > 0 {
			g.dice.Shuffle(len(made), reflect.Swapper(made))
		}
		for _, value := range made {
			if !yield(value) {
				return
			}
		}
	}
}

// named returns the values that are suggested or that the schemas name, and whether no other can fit.
func (g *sampler) named(flat all, name string, depth, try int) (values []document.Node, closed bool) {
	if constant := g.keyword(flat, "const"); constant.Exists() {
		return []document.Node{constant}, true
	}
	if depth > 0 {
		if g.Invent == nil || !g.Invent(name) {
			values = slices.Concat([]document.Node{g.keyword(flat, "default")}, g.keyword(flat, "examples").List(), described(g.keyword(flat, "description").Text()))
		}
		values = slices.DeleteFunc(values, func(value document.Node) bool {
			return !value.Exists() || value.Kind() == document.Null || value.Is(redact.Mask) || leadsSomewhere(value, name)
		})
		if g.Suggest != nil && try == 0 {
			values = append(slices.Clone(g.Suggest(name)), values...)
		}
	}
	members := g.keyword(flat, "enum")
	choices := members.List()
	slices.SortStableFunc(choices, func(a, b document.Node) int { return ominous(a) - ominous(b) })
	return append(values, choices...), members.Exists()
}

// ominous puts last the members of an enum that ask for a failure or a removal.
func ominous(member document.Node) int {
	for _, prefix := range []string{"error", "fail", "delete", "remove", "drop"} {
		if strings.HasPrefix(strings.ToLower(member.Text()), prefix) {
			return 1
		}
	}
	return 0
}
