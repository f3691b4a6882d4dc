package generate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/suite"
	"github.com/mcprove/mcprove/internal/wire"
)

// The most cases that one tool's rules get, and that resources get.
const (
	maxViolations = 40
	maxResources  = 20
)

// phase orders the tools, so that a thing is made before it is read, and read before it is gone.
type phase int

const (
	survey phase = iota
	create
	change
	read
	move
	remove
)

var verbs = map[phase]string{
	create: "create add insert new make write save store post put upload register start open begin init",
	move:   "move rename",
	remove: "delete remove drop destroy clear purge cancel close stop archive",
}

// plan is a tool's cases.
type plan struct {
	tool   *wire.Tool
	schema *schema.Schema
	slug   string
	phase  phase
	// problem says why the tool has no calls.
	problem string
	// calls holds the minimal call and, if there are optional fields, the full one.
	calls, violations []*entry
	capped            bool
	// lax is set once the tool, which may write, has accepted an invalid input.
	lax bool
}

func phaseOf(tool *wire.Tool) phase {
	if tool.ReadOnly() && tool.Definition.At("inputSchema", "required").Len() == 0 {
		return survey
	} else if tool.ReadOnly() {
		return read
	}
	for _, word := range words(tool.Name) {
		for p, list := range verbs {
			if slices.Contains(strings.Fields(list), word) {
				return p
			}
		}
	}
	return change
}

// known returns the tools, resources and prompts that the old suite has cases for.
func (g *generator) known() map[string]bool {
	known := map[string]bool{}
	if g.old != nil {
		for _, c := range g.old.Cases {
			for _, key := range []string{"tool", "uri", "prompt"} {
				known[key+" "+c.Operation.Node.Get(key).Text()] = true
			}
			for _, a := range c.Assertions {
				known["tool "+a.Node.Get("tool").Text()] = true
			}
		}
	}
	return known
}

// planTools plans the calls of each new tool, and returns those tools.
func (g *generator) planTools() (tools []*wire.Tool) {
	known, slugs := g.known(), suite.Names{}
	for _, tool := range slices.SortedStableFunc(slices.Values(g.offer.Tools), func(a, b *wire.Tool) int { return cmp.Compare(a.Name, b.Name) }) {
		if known["tool "+tool.Name] || strings.TrimSpace(tool.Name) == "" {
			continue
		}
		known["tool "+tool.Name] = true
		p := &plan{tool: tool, slug: slugs.Take(suite.Slug("tool", tool.Name)), phase: phaseOf(tool)}
		tools, g.plans = append(tools, tool), append(g.plans, p)
		var err error
		if p.schema, err = tool.Input(); err != nil {
			p.problem = "its input schema is invalid: " + err.Error()
			continue
		} else if p.schema == nil {
			p.schema, _ = schema.Compile(document.Of([]byte(`{"type":"object"}`)))
		}
		least, full := p.sample(false), p.sample(true)
		if least.Kind() != document.Object {
			p.problem = "no input was found that fits its schema"
			continue
		}
		p.calls = []*entry{g.callOf(p, "success", "succeeds", least)}
		if full.Kind() == document.Object && !document.Equal(least, full) {
			p.calls = append(p.calls, g.callOf(p, "optional", "succeeds with its optional fields", full))
		}
	}
	slices.SortStableFunc(g.plans, func(a, b *plan) int { return cmp.Compare(a.phase, b.phase) })
	return tools
}

// sample returns an input from the schema alone. A tool that removes is not pointed at the schema's examples.
func (p *plan) sample(optional bool) document.Node {
	return p.schema.Sample(schema.Wish{Optional: optional, Invent: func(name string) bool { return p.phase == remove && p.aims(name) }})
}

func (g *generator) callOf(p *plan, id, name string, input document.Node) *entry {
	return &entry{id: g.ids.Take(p.slug + "-" + id), name: p.tool.Name + " " + name, plan: p, input: input}
}

var broken = map[string]string{
	"missing": "is missing", "type": "has the wrong type", "enum": "is none of its choices", "minimum": "is too small", "maximum": "is too large",
	"multiple": "is off its step", "min-length": "is too short", "max-length": "is too long", "pattern": "does not fit its pattern",
	"min-items": "has too few items", "max-items": "has too many items", "unique": "has an item twice",
}

// planViolations breaks the inputs that the tool's calls ended up with.
func (g *generator) planViolations(p *plan) {
	if p.calls == nil {
		return
	}
	var valid []document.Node
	var links []link
	for _, e := range p.calls {
		links = append(links, e.links...)
		if e.skip == "" {
			valid = append(valid, e.input)
		}
	}
	// A lenient server acts on an invalid input, so a tool that changes things gets only variants of one that was safe.
	risky := !p.tool.ReadOnly() && p.phase != create && g.mayCall(p.tool) && !g.NoDryRun
	unsafe := risky && valid == nil
	if !risky || unsafe {
		valid = append(valid, p.calls[0].input, p.sample(true))
	}
	variants := p.schema.Violations(maxViolations+1, valid...)
	p.capped = len(variants) > maxViolations
	for _, v := range variants[:min(len(variants), maxViolations)] {
		field := strings.Join(v.Location, ".")
		e := g.callOf(p, v.Kind+"-"+suite.Slug("field", field), "refuses an input where "+field+" "+broken[v.Kind], v.Value)
		e.invalid, e.links, p.violations = true, links, append(p.violations, e)
		if unsafe {
			e.skip = "the tool may write, and no input was found that is safe to vary"
		}
	}
}

// planOthers plans the cases that call no tool.
func (g *generator) planOthers(tools []*wire.Tool) {
	known := g.known()
	add := func(id, name string, operation *document.Builder) *entry {
		g.others = append(g.others, &entry{id: g.ids.Take(id), name: name, operation: operation.Node()})
		return g.others[len(g.others)-1]
	}
	if tools != nil {
		add("tools-exist", "The tools are listed", document.Obj().Text("type", suite.ListTools)).listed = tools
	}
	byText := func(key string, items []document.Node) []document.Node {
		items = slices.DeleteFunc(slices.Clone(items), func(item document.Node) bool { return strings.TrimSpace(item.Get(key).Text()) == "" })
		return slices.SortedStableFunc(slices.Values(items), func(a, b document.Node) int { return cmp.Compare(a.Get(key).Text(), b.Get(key).Text()) })
	}
	resources := byText("uri", g.offer.Resources)
	for _, resource := range resources[:min(len(resources), maxResources)] {
		if uri := resource.Get("uri").Text(); !known["uri "+uri] && g.Redactor.Text(uri) == uri {
			add("resource-"+suite.Slug("uri", cmp.Or(resource.Get("name").Text(), uri)), uri+" can be read", document.Obj().Text("type", suite.ReadResource).Text("uri", uri))
		}
	}
	for _, template := range byText("uriTemplate", g.offer.Templates) {
		text := template.Get("uriTemplate").Text()
		if id := "template-" + suite.Slug("uri", cmp.Or(template.Get("name").Text(), text)); !g.ids[id] {
			e := add(id, text+" can be read", document.Obj().Text("type", suite.ReadResource))
			e.template = wire.Template(text)
			e.arguments, _ = schema.Compile(e.template.Schema())
		}
	}
	for _, prompt := range byText("name", g.offer.Prompts) {
		if name := prompt.Get("name").Text(); !known["prompt "+name] {
			e := add("prompt-"+suite.Slug("name", name), "The prompt "+name+" can be had", document.Obj().Text("type", "getPrompt").Text("prompt", name))
			e.arguments, _ = schema.Compile(wire.ArgumentSchema(prompt.Get("arguments").List()))
		}
	}
	for _, e := range g.others {
		if e.arguments != nil {
			e.input = e.arguments.Sample(schema.Wish{})
		}
	}
}
