package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
	"github.com/mcprove/mcprove/internal/schema"
	"github.com/mcprove/mcprove/internal/wire"
)

// tokenLimit is where hosts begin to warn of a catalog, and to cut a reply.
const tokenLimit = 25000

// Tokens estimates what a text costs a model: a token for four ASCII characters, and one for each other character.
func Tokens(text string) int {
	quarters := 3
	for _, r := range text {
		quarters++
		if r >= utf8.RuneSelf {
			quarters += 3
		}
	}
	return quarters / 4
}

// ToolTokens estimates the cost of what a model is shown of a tool.
func ToolTokens(definition document.Node) int {
	return Tokens(definition.Get("name").Text() + definition.Get("description").Text() + string(definition.Get("inputSchema").Canonical()))
}

func (e *era) tokens() (total int) {
	for _, t := range e.tools {
		total += ToolTokens(t.Definition)
	}
	return total
}

func noTools(e *era) {
	_, listed := e.lists["tools/list"]
	others := len(e.lists["resources/list"]) + len(e.lists["resources/templates/list"]) + len(e.lists["prompts/list"])
	switch {
	case len(e.tools) > 0:
	case listed && others > 0: // the Python SDK announces tools whether or not there are any
		e.report("NO_TOOLS", "the server announces tools and lists none, though it has resources or prompts").Level(note)
	case listed:
		e.report("NO_TOOLS", "the server announces tools and lists none")
	case others == 0 && !e.declares("tools") && !e.has("CAPABILITY_UNBACKED") && !e.hidesTools():
		e.report("NO_TOOLS", "the server offers no tools, resources or prompts")
	}
}

func duplicateNames(e *era) {
	seen := map[string]bool{}
	for _, t := range e.tools {
		if seen[t.Name] && t.Name != "" {
			e.about(t.Name, "DUPLICATE_TOOL_NAME", "two tools have the same name")
		}
		seen[t.Name] = true
	}
}

func catalogBloat(e *era) {
	if total := e.tokens(); total > tokenLimit && !e.second {
		costs := map[*tool]int{}
		for _, t := range e.tools {
			costs[t] = ToolTokens(t.Definition)
		}
		f := e.report("CATALOG_BLOAT", "the definitions of %s take about %d tokens", finding.Count(len(e.tools), "tool"), total)
		for _, t := range slices.SortedStableFunc(slices.Values(e.tools), func(a, b *tool) int { return costs[b] - costs[a] }) {
			f.Quote(fmt.Sprintf("%6d  %s", costs[t], t.Name))
		}
	}
}

func annotations(e *era, t *tool) {
	switch hints := t.Definition.Get("annotations"); {
	case hints.Get("readOnlyHint").True() && hints.Get("destructiveHint").True():
		e.about(t.Name, "ANNOTATIONS_WRONG", "a tool is marked both read-only and destructive")
	case cmp.Or(hints.Get("readOnlyHint"), hints.Get("destructiveHint")).IsZero() && e.revision >= wire.R2:
		e.about(t.Name, "ANNOTATIONS_WRONG", "a tool does not say whether it writes, so hosts take it to be destructive").Level(note)
	}
}

func schemasValid(e *era, t *tool) {
	if t.Name == "" {
		e.report("TOOL_SCHEMA_INVALID", "a tool has no name").Quote(t.Definition.String()).Try("give it one")
	}
	for _, part := range []string{"inputSchema", "outputSchema"} {
		source := t.Definition.Get(part)
		if part == "outputSchema" && (!source.Exists() || source.Kind() == document.Null || e.revision < wire.R3) {
			continue
		}
		if !source.Get("type").Is("object") && (part == "inputSchema" || !e.revision.Modern()) {
			e.at(t, part, "$.type", "TOOL_SCHEMA_INVALID", `a schema's root does not have "type": "object"`)
			continue
		}
		_, err := map[string]func() (*schema.Schema, error){"inputSchema": t.Input, "outputSchema": t.Output}[part]()
		if err == nil && e.revision >= wire.R4 && !source.Get("$schema").Exists() {
			_, err = schema.CompileModern(source)
		}
		broken, _ := errors.AsType[*schema.Error](err)
		for i := 0; broken != nil && i < len(broken.Problems); i++ {
			if problem := broken.Problems[i]; problem.Dangling {
				e.at(t, part, problem.Path, "DANGLING_REF", "a $ref points nowhere").Quote(problem.Message)
			} else {
				e.at(t, part, problem.Path, "TOOL_SCHEMA_INVALID", "a schema is not valid in its dialect").Quote(problem.Message)
			}
		}
	}
	if _, problems := wire.HeaderParams(t.input); problems != nil && e.revision.Modern() {
		f := wire.Violation(fail, "x-mcp-header names one header for a string, integer or boolean field", "clients will drop a tool").Quote(problems...)
		f.Tool = t.Name
		e.adopt(f)
	}
}

func catalogPolicy(e *era) {
	if _, listed := e.lists["tools/list"]; !listed && e.declares("tools") && len(e.Forbidden)+len(e.Allowed) > 0 {
		e.report("TOOL_CATALOG_MISMATCH", "the policy cannot be checked, since the tools could not be listed")
	}
	for _, name := range e.Expected {
		if !e.offers(name) {
			f := e.about(name, "TOOL_CATALOG_MISMATCH", "an expected tool is absent")
			if near := finding.Nearest(name, e.names()); near != "" {
				f.Quote(fmt.Sprintf("there is %q", near))
			}
		}
	}
	for _, t := range e.tools {
		if slices.Contains(e.Forbidden, t.Name) {
			e.about(t.Name, "TOOL_CATALOG_MISMATCH", "a forbidden tool is present")
		} else if len(e.Allowed) > 0 && !slices.Contains(e.Allowed, t.Name) {
			e.about(t.Name, "TOOL_CATALOG_MISMATCH", "a tool is present that is not among the allowed ones")
		}
	}
}

func sampleCoverage(e *era) {
	for _, name := range e.Expected {
		if e.Sidecar != nil && e.Sidecar.sample(name) == nil {
			e.about(name, "TOOL_DRY_RUN_COVERAGE_MISSING", "an expected tool has no sample in %s", e.Sidecar.File)
		}
	}
}

func (e *era) names() []string {
	names := make([]string, len(e.tools))
	for i, t := range e.tools {
		names[i] = t.Name
	}
	return names
}

// listOrder lists twice on a fresh connection, and compares both with the first list.
func listOrder(e *era) {
	var lists [][]string
	for len(e.tools) > 1 && len(lists) < 2 && e.connected() != nil {
		ctx, cancel := e.limited()
		catalog, err := e.client.Catalog(ctx)
		cancel()
		if err != nil {
			return
		}
		lists = append(lists, catalog.Names())
	}
	for _, again := range lists {
		if first := e.names(); slices.Equal(first, again) {
			continue
		} else if slices.Equal(slices.Sorted(slices.Values(first)), slices.Sorted(slices.Values(again))) {
			e.report("LIST_ORDER_UNSTABLE", "the tools come in another order from one list to the next").Quote("first: "+finding.List(first), "then:  "+finding.List(again))
		} else if e.revision.Modern() {
			e.adopt(wire.Violation(warn, "lists do not vary by connection", "another connection got other tools").Quote("first: "+finding.List(first), "then:  "+finding.List(again)))
		}
		return
	}
}
