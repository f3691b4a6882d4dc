// Package schema compiles JSON Schemas and says in plain words how a value breaks one.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/mcprove/mcprove/internal/document"
)

// Schema is a compiled JSON Schema.
type Schema struct {
	Source   document.Node
	compiled *jsonschema.Schema
}

// Problem is a reason why a schema cannot be used.
type Problem struct {
	// At is the part of the schema at fault, and Path its JSONPath there.
	At      document.Node
	Path    string
	Message string
	// Dangling is set when a reference leads nowhere.
	Dangling bool
}

// Error is the error of a schema that does not compile.
type Error struct{ Problems []Problem }

func (e *Error) Error() string { return e.Problems[0].Path + " " + e.Problems[0].Message }

// ReportProblems reports the error of compiling a schema from a user's file, if there was one.
func ReportProblems(r *document.Reader, source document.Node, err error) {
	if invalid, ok := errors.AsType[*Error](err); ok {
		for _, problem := range invalid.Problems {
			r.Report(cmp.Or(problem.At, source), "INVALID_VALUE", "in the schema, %s %s", problem.Path, problem.Message).Try("write valid JSON Schema")
		}
	}
}

const base = "mcprove:///schema.json"

// Compile compiles a server's schema. With no $schema it is read as 2020-12, or failing that as draft-07.
// In every dialect, format is only a description, and no reference leaves the schema.
func Compile(source document.Node) (*Schema, error) { return compileEither(source, describeFormats) }

// CompileModern is Compile without the second try, for revisions that make 2020-12 the default.
func CompileModern(source document.Node) (*Schema, error) {
	return compile(source, jsonschema.Draft2020, describeFormats)
}

// CompileAssertion compiles a schema that a user wrote to check something: format and stringContains count.
func CompileAssertion(source document.Node) (*Schema, error) {
	return compileEither(source, func(c *jsonschema.Compiler) {
		c.AssertFormat()
		if strings.Contains(string(source.Raw()), "stringContains") {
			c.AssertVocabs()
			c.RegisterVocabulary(containsVocabulary())
		}
	})
}

func describeFormats(c *jsonschema.Compiler) {
	for name := range strings.FieldsSeq(`json-pointer relative-json-pointer uuid duration period ipv4 ipv6 hostname email date time
		date-time uri iri uri-reference iri-reference uri-template semver`) {
		c.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(any) error { return nil }})
	}
}

func compileEither(source document.Node, configure func(*jsonschema.Compiler)) (*Schema, error) {
	s, err := compile(source, jsonschema.Draft2020, configure)
	if err != nil && !source.Get("$schema").Exists() {
		if older, olderErr := compile(source, jsonschema.Draft7, configure); olderErr == nil {
			return older, nil
		}
	}
	return s, err
}

func compile(source document.Node, draft *jsonschema.Draft, configure func(*jsonschema.Compiler)) (*Schema, error) {
	if huge := hugeNumber(source); huge.Exists() {
		return nil, &Error{[]Problem{{At: huge, Path: "$", Message: "holds a number far beyond any machine's range"}}}
	}
	c := jsonschema.NewCompiler()
	c.DefaultDraft(draft)
	c.UseLoader(jsonschema.SchemeURLLoader{})
	c.UseRegexpEngine(func(text string) (jsonschema.Regexp, error) { return CompilePattern(text, false) })
	configure(c)
	err := c.AddResource(base, source.Any())
	if err == nil {
		var compiled *jsonschema.Schema
		if compiled, err = c.Compile(base); err == nil {
			return &Schema{source, compiled}, nil
		}
	}
	return nil, &Error{explainCompile(source, err)}
}

// hugeNumber finds a number that the validator's exact arithmetic would spend minutes on.
func hugeNumber(value document.Node) document.Node {
	for n := range value.All() {
		if raw := n.Raw(); n.Kind() == document.Number && len(raw) > 6 {
			if _, exponent, _ := strings.Cut(strings.ToLower(string(raw)), "e"); len(raw) > 5000 || len(strings.TrimLeft(exponent, "+-0")) > 4 {
				return n
			}
		}
	}
	return document.Node{}
}

func explainCompile(source document.Node, err error) (problems []Problem) {
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			root := source.At(pointerSteps(invalid.URL)...)
			for _, v := range explain(cause, root, document.Node{}) {
				at := source.Cursor().Find(append(pointerSteps(invalid.URL), v.Location...))
				if !slices.ContainsFunc(problems[max(0, len(problems)-1):], func(p Problem) bool { return p.Path == at.Path }) {
					problems = append(problems, Problem{At: at.Value, Path: at.Path, Message: v.Message})
				}
			}
			return problems
		}
	}
	missing := ""
	if e, ok := errors.AsType[*jsonschema.JSONPointerNotFoundError](err); ok {
		missing = e.URL
	} else if e, ok := errors.AsType[*jsonschema.AnchorNotFoundError](err); ok {
		missing = e.Reference
	} else if e, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		missing = e.URL
	}
	if dialect := source.Get("$schema"); missing != "" && strings.TrimSuffix(dialect.Text(), "#") == missing {
		return []Problem{{At: dialect, Path: `$["$schema"]`, Message: "names an unknown dialect"}}
	}
	problem := Problem{At: source, Path: "$", Message: strings.ReplaceAll(err.Error(), base, ""), Dangling: missing != ""}
	if problem.Dangling {
		missing, _ = url.PathUnescape(strings.TrimPrefix(strings.TrimPrefix(missing, base), "mcprove:///"))
		problem.Message = fmt.Sprintf("refers to %q, which is not in the schema", missing)
		Walk(source, func(s Subschema) {
			ref, _ := url.PathUnescape(s.Value.Get("$ref").Text())
			if ref != "" && problem.At == source && (strings.HasSuffix(missing, ref) || strings.HasPrefix(ref, missing+"#")) {
				problem.At, problem.Path = s.Value.Get("$ref"), s.Path
			}
		})
	}
	return []Problem{problem}
}

// pointerSteps returns the steps of the JSON Pointer in a URL's fragment.
func pointerSteps(address string) []string {
	_, fragment, _ := strings.Cut(address, "#")
	fragment, _ = url.PathUnescape(fragment)
	return slices.Collect(jsontext.Pointer(fragment).Tokens())
}

var containsVocabulary = sync.OnceValue(func() *jsonschema.Vocabulary {
	const address = "mcprove:///stringContains"
	c := jsonschema.NewCompiler()
	meta := document.Of([]byte(`{"properties":{"stringContains":{"type":"string","minLength":1}}}`))
	if err := c.AddResource(address, meta.Any()); err != nil {
		panic(err)
	}
	return &jsonschema.Vocabulary{
		URL: address, Schema: c.MustCompile(address),
		Compile: func(_ *jsonschema.CompilerContext, keywords map[string]any) (jsonschema.SchemaExt, error) {
			if text, ok := keywords["stringContains"].(string); ok {
				return stringContains(text), nil
			}
			return nil, nil
		},
	}
})
